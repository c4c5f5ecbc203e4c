import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
DEPENDENCIES = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]


def test_the_conda_environment_has_the_projects_dependencies():
    environment = yaml.safe_load((ROOT / "conda.yaml").read_text())
    assert environment["dependencies"][-1]["pip"] == DEPENDENCIES


def test_every_dependency_is_pinned_within_its_range_and_without_an_address():
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    assert not any("/" in line for line in lines)
    for requirement in map(Requirement, DEPENDENCIES):
        assert pins[canonicalize_name(requirement.name)] in requirement.specifier


@pytest.mark.integration
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_works_when_installed_outside_the_checkout(source, tmp_path, store):
    def call(*command):
        return subprocess.run(command, cwd=tmp_path, check=True, stdout=subprocess.PIPE).stdout

    call("git", "clone", "--quiet", ROOT, "clone")
    target = f"git+{(tmp_path / 'clone').as_uri()}"
    if source == "wheel":
        call(sys.executable, "-m", "build", "--outdir", "dist", "clone")
        (target,) = tmp_path.glob("dist/*.whl")
    venv.create(tmp_path / "env")
    python = tmp_path / "env/bin/python"
    call(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", target)
    shutil.rmtree(tmp_path / "clone")
    # Borrow the dependencies; a path entry does not bring the editable install along.
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    os.environ.pop("PYTHONPATH", None)

    assert str(packages) in call(python, "-c", "import ids_fs; print(ids_fs.__file__)").decode()
    command = [tmp_path / "env/bin/ids-fs", "run", "nsga2", "--generations", "2", "--json"]
    assert json.loads(call(*command))["metrics"]["macro_f1"] > 0.8
