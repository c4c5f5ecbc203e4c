PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
MINIMUM := .venv/minimum

export PATH := $(BIN):$(PATH)
export MLFLOW_DISABLE_TELEMETRY ?= true

.PHONY: run test ui check docs integration minimum

# Options go in ARGS: make run ARGS="-P data=ton_iot"
run: .venv/.test
	$(BIN)/mlflow run . -e nsga2 --env-manager local --experiment-name ids-fs $(ARGS)

test: .venv/.test
	$(BIN)/pytest -q -n 2 $(ARGS)

ui: .venv/.test
	MLFLOW_SERVER_ENABLE_JOB_EXECUTION=false $(BIN)/mlflow server --workers 1 \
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
	$(BIN)/pytest -q -n 2 --dist loadgroup -m integration $(ARGS)

# The quick tests, with each direct dependency at the lowest version that pyproject.toml allows.
# They skip the real data, which `make test` has already read.
minimum: $(MINIMUM)/.test
	IDS_FS_DATA= $(MINIMUM)/bin/pytest -q -n 2 $(ARGS)

$(MINIMUM)/.test: pyproject.toml constraints.txt .ci/minimum.py
	$(PYTHON) -m venv $(MINIMUM)
	$(PYTHON) .ci/minimum.py > $(MINIMUM)/constraints.txt
	$(MINIMUM)/bin/python -m pip install --quiet --no-compile \
		--constraint $(MINIMUM)/constraints.txt --editable ".[test]"
	touch $@

.venv/.test .venv/.dev .venv/.docs: .venv/.%: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[$*]"
	touch $@
