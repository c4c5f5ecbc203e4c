# On Windows this needs a POSIX shell, such as Git Bash. docs/install.md does without make.
ifeq ($(OS),Windows_NT)
PYTHON ?= python
PROGRAMS := Scripts
else
PYTHON ?= python3
PROGRAMS := bin
endif
BIN := .venv/$(PROGRAMS)
MINIMUM := .venv/minimum
# For commands that start others by name. The shell sets it, since make's separator varies.
IN_VENV := PATH="$$PWD/$(BIN):$$PATH"

export MLFLOW_DISABLE_TELEMETRY ?= true

.PHONY: run test ui check docs integration minimum

# Options go in ARGS: make run ARGS="-P data=ton_iot"
run: .venv/.test
	$(IN_VENV) mlflow run . -e nsga2 --env-manager local --experiment-name ids-fs $(ARGS)

test: .venv/.test
	$(IN_VENV) pytest -q -n 2 $(ARGS)

ui: .venv/.test
	$(IN_VENV) MLFLOW_SERVER_ENABLE_JOB_EXECUTION=false mlflow server --workers 1 \
		--backend-store-uri "$${MLFLOW_TRACKING_URI:-sqlite:///mlflow.db}" $(ARGS)

check: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Builds the manual as a site, build/manual/index.html. A broken link or anchor is an error.
docs: .venv/.docs
	$(BIN)/python -m sphinx --quiet --fail-on-warning --fresh-env --conf-dir docs \
		--doctree-dir build/doctrees . build/manual

# Needs the Debian packages that .ci/run installs.
integration: .venv/.dev
	$(IN_VENV) pytest -q -n 2 --dist loadgroup -m integration $(ARGS)

# The quick tests, with each direct dependency at the lowest version that pyproject.toml allows.
# They skip the real data, which `make test` has already read.
minimum: $(MINIMUM)/.test
	IDS_FS_DATA= $(IN_VENV) $(MINIMUM)/$(PROGRAMS)/pytest -q -n 2 $(ARGS)

$(MINIMUM)/.test: pyproject.toml constraints.txt .ci/minimum.py
	$(IN_VENV) $(PYTHON) -m venv $(MINIMUM)
	$(IN_VENV) $(PYTHON) .ci/minimum.py > $(MINIMUM)/constraints.txt
	$(MINIMUM)/$(PROGRAMS)/python -m pip install --quiet --no-compile \
		--constraint $(MINIMUM)/constraints.txt --editable ".[test]"
	touch $@

.venv/.test .venv/.dev .venv/.docs: .venv/.%: pyproject.toml constraints.txt
	test -f $(BIN)/activate || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[$*]"
	touch $@
