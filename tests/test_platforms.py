"""As much of Windows and macOS as Linux can imitate. No test here runs on either."""

import nturl2path
import os
import signal
import sys
from pathlib import PureWindowsPath
from types import SimpleNamespace

import click.core
import pytest
from sqlalchemy import make_url

import ids_fs
from ids_fs import InputError, RunConfig, platforms
from ids_fs.cli import signals
from ids_fs.cli.commands import run as run_command
from ids_fs.cli.main import main
from ids_fs.config.data import stored_copy
from ids_fs.jobs.deploy.export.check import find_compiler
from ids_fs.jobs.deploy.output import check_output
from ids_fs.tracking.connection import sqlite
from tests.commands import QUICK, call, invoke_json, succeed

NO_LIBOMP = "dlopen(lib_lightgbm.dylib, 0x0006): Library not loaded: @rpath/libomp.dylib"


def test_a_glob_reaches_the_command_whole_on_windows(tmp_path, monkeypatch):
    for name in ("a.csv", "b.csv"):
        (tmp_path / name).touch()
    seen, pattern = [], f"{tmp_path}/*.csv"
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["ids-fs", "run", "--data", pattern, "--benign", "$HOME"])
    monkeypatch.setattr(run_command, "run_and_print", lambda config, _: seen.append(config))
    main(standalone_mode=False)
    assert [(config.data, config.benign) for config in seen] == [(pattern, "$HOME")]


def test_a_printed_command_is_quoted_for_the_machines_shell(monkeypatch):
    words = ("ids-fs", "study", r"C:\My data\a.yaml", "--data", r"C:\b.csv")
    assert platforms.command_line(*words) == r"ids-fs study 'C:\My data\a.yaml' --data 'C:\b.csv'"
    monkeypatch.setattr(platforms, "WINDOWS", True)
    assert platforms.command_line(*words) == r'ids-fs study "C:\My data\a.yaml" --data C:\b.csv'


@pytest.mark.parametrize("folder", [r"C:\My runs\50%3A", r"\\server\share\runs"])
def test_a_store_on_a_windows_drive_or_share_is_found_again(folder, monkeypatch):
    monkeypatch.setattr(sqlite, "WINDOWS", True)
    monkeypatch.setattr(sqlite, "Path", PureWindowsPath)
    monkeypatch.setattr(sqlite, "url2pathname", nturl2path.url2pathname)
    path = PureWindowsPath(folder, "mlflow.db")
    assert PureWindowsPath(make_url(sqlite.uri_of(path)).database) == path
    assert sqlite.uri_of(path).startswith(f"sqlite:///{path.as_posix()[:3]}")
    assert sqlite.local_folder(path.as_uri()) == sqlite.local_folder(str(path)) == path
    assert sqlite.local_folder("s3://bucket/runs") is None


def test_a_profile_stored_from_windows_is_found_elsewhere():
    assert stored_copy("profile", r"C:\lab\own.yaml") == stored_copy("profile", "/lab/own.yaml")


def test_a_class_is_loaded_from_a_path_with_a_drive(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / r"C:\My code\own.py").write_text("class Own: ...")
    name = r"C:\My code\own.py:Own"
    config = RunConfig(classifier=name, classifier_params=f"estimator={name}")
    assert config.classifier.load().__name__ == "Own"
    assert config.classifier_params["estimator"].load() is config.classifier.load()


def test_cc_may_be_a_path_with_spaces_and_backslashes(tmp_path, monkeypatch):
    compiler = tmp_path / r"Program Files\gcc"
    compiler.touch(0o755)
    monkeypatch.setenv("CC", str(compiler))
    assert find_compiler() == [str(compiler)]


def test_the_file_behind_standard_input_is_not_overwritten(tmp_path):
    flows, usual = tmp_path / "flows.csv", os.dup(0)
    try:
        with flows.open("wb") as file:
            os.dup2(file.fileno(), 0)
        check_output(tmp_path / "answers.csv", "-")
        with pytest.raises(InputError, match="part of the input"):
            check_output(flows, "-")
    finally:
        os.dup2(usual, 0)
        os.close(usual)


def test_a_dropped_interrupt_is_sent_again_without_os_kill_on_windows(monkeypatch):
    class Finaliser:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(signals, "WINDOWS", True)
    monkeypatch.delattr(os, "kill")
    with pytest.raises(KeyboardInterrupt), signals.interruptible():
        Finaliser()


def test_only_a_missing_openmp_library_is_explained():
    with pytest.raises(InputError, match="brew install libomp"), platforms.needing_openmp():
        raise OSError(NO_LIBOMP)
    with pytest.raises(OSError, match="disk"), platforms.needing_openmp():
        raise OSError("The disk is full")


WITHOUT_LIBOMP = """
import sys

import ids_fs
from tests.commands import QUICK, invoke, invoke_json

flows, boosted = sys.argv[1:]
data = ("--data", flows)
run_id = invoke_json("run", "nsga2", "--generations", 2, *data, *QUICK)["run_id"]
for command in (["predict", run_id, flows], ["evaluate", run_id, flows], ["audit", *data]):
    assert invoke(*command).exit_code == 0, command
assert invoke("compare").exit_code == 0
for command in (
    *(["run", selector, *data] for selector in ("auto", "rfe", "lightgbm")),
    ["run", "all", "--classifier", "lightgbm", *data],
    ["predict", boosted, flows],
):
    result = invoke(*command)
    assert result.exit_code == 2 and "brew install libomp" in result.stderr, result.output
try:
    ids_fs.RFESelector
except ids_fs.InputError as error:
    print(error)
"""


@pytest.mark.integration
def test_without_libomp_only_lightgbm_fails_and_says_the_cure(store, flows_file, tmp_path, request):
    options = ("--classifier", "lightgbm", "--classifier-params", "n_estimators=2", "--jobs", 1)
    boosted = invoke_json("run", "all", "--data", flows_file, *options)["run_id"]
    (tmp_path / "lightgbm.py").write_text(f"raise OSError({NO_LIBOMP!r})")
    env = {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(request.config.rootpath)])}
    printed = succeed(sys.executable, "-c", WITHOUT_LIBOMP, flows_file, boosted, env=env)
    assert "brew install libomp" in printed


@pytest.mark.integration
def test_a_run_needs_no_default_encoding_and_prints_to_a_cp1252_pipe(store, tmp_path):
    flows = ids_fs.make_demo(rows=600).replace({"type": {"mitm": "中间人"}})
    flows.rename(columns={"duration": "时长"}).to_csv(tmp_path / "flows.csv", index=False)
    python = (sys.executable, "-X", "warn_default_encoding", "-m", "ids_fs")
    command = ("bash", "-c", '"$@" > summary.txt', "-", *python, "run", "all", *QUICK)
    result = call(
        *command, "--data", tmp_path / "flows.csv", cwd=tmp_path, env={"PYTHONIOENCODING": "cp1252"}
    )
    assert result.returncode == 0, result.stderr
    assert r"\u65f6\u957f" in (tmp_path / "summary.txt").read_text("cp1252")
    [package] = ids_fs.__path__
    assert not [line for line in result.stderr.splitlines() if line.startswith(package)]
