import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

import pandas as pd
import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.commands import succeed
from tests.manual import BASH, TUTORIAL, script_of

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
        (("darwin", "x86_64"), {"cryptography", "llvmlite", "numba", "numpy"}),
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


def install(source, tmp_path):
    """Install the last commit into a new environment, and give that environment's programs."""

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
    return python.parent


@pytest.mark.integration
def test_works_when_installed_from_git(tmp_path, store):
    command = [install("git", tmp_path) / "ids-fs", "run", "nsga2", "--generations", "2", "--json"]
    assert json.loads(succeed(*command, cwd=tmp_path))["metrics"]["macro_f1"] > 0.8


@pytest.mark.integration
def test_the_tutorial_works_in_an_empty_folder_with_the_wheel_installed(tmp_path):
    path = f"{install('wheel', tmp_path)}{os.pathsep}{os.defpath}"
    (folder := tmp_path / "my-paper").mkdir()
    script = script_of(TUTORIAL) + "pdflatex -halt-on-error paper.tex"
    succeed(*BASH, script, cwd=folder, env={"PATH": path})

    files = folder / "paper" / "selection"
    named = re.findall(r"^\| `(\w+\.\w+)` \|", TUTORIAL.read_text(encoding="utf-8"), re.MULTILINE)
    assert {"table.tex"} <= set(named) <= {file.name for file in files.iterdir()}
    # The text draws these conclusions.
    tests = pd.read_csv(files / "tests.csv").query("metric == 'macro_f1'").set_index("a")
    assert tests["outcome"].to_dict() == {"nsga2": "no detectable difference", "random": "lower"}
