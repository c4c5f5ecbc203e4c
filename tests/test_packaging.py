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

from tests.commands import succeed

ROOT = Path(__file__).parents[1]
DEPENDENCIES = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]


def test_the_conda_environment_has_the_projects_dependencies():
    environment = yaml.safe_load((ROOT / "conda.yaml").read_text())
    assert environment["dependencies"][-1]["pip"] == DEPENDENCIES


def on_machine(lines, system, processor):
    machine = {"sys_platform": system, "platform_machine": processor}
    requirements = (Requirement(line) for line in lines if not line.startswith("#"))
    return [each for each in requirements if not each.marker or each.marker.evaluate(machine)]


@pytest.mark.parametrize(
    ("machine", "unpinned"),
    [
        (("linux", "x86_64"), set()),
        (("win32", "AMD64"), set()),
        (("darwin", "arm64"), set()),
        (("darwin", "x86_64"), {"cryptography", "numba", "numpy"}),
    ],
)
def test_every_dependency_is_pinned_within_its_range_and_without_an_address(machine, unpinned):
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = {pin.name: str(pin.specifier).removeprefix("==") for pin in on_machine(lines, *machine)}
    assert not any("/" in line for line in lines)
    for requirement in on_machine(DEPENDENCIES, *machine):
        name = canonicalize_name(requirement.name)
        assert name not in pins if name in unpinned else pins[name] in requirement.specifier


@pytest.mark.parametrize(("system", "programs"), [("", "bin"), ("Windows_NT", "Scripts")])
def test_make_finds_the_environments_programs_in_a_folder_with_a_space(system, programs, tmp_path):
    clone = tmp_path / "My clone"
    (clone / ".venv" / programs).mkdir(parents=True)
    mlflow = clone / ".venv" / programs / "mlflow"
    mlflow.write_text('#!/bin/sh\necho "$0" "$1"')
    mlflow.chmod(0o755)
    command = ["make", "-s", "-f", ROOT / "Makefile", "-o", ".venv/.test", "run", "ARGS="]
    printed = succeed(*command, cwd=clone, env={"OS": system, "MAKEFLAGS": ""})
    assert printed == f"{mlflow} run\n"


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
