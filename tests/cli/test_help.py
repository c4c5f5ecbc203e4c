import re
import shlex
import textwrap

import pytest

from ids_fs import make_demo
from ids_fs.cli.main import COMMANDS, main
from ids_fs.cli.topics import RUN_TOPICS
from ids_fs.config import RunConfig
from ids_fs.config.base import flag
from ids_fs.registry import BUILTINS
from tests.commands import QUICK, invoke, invoke_json

PAGES = ["", *COMMANDS]


@pytest.fixture(autouse=True)
def eighty_columns(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


def help_of(command):
    return invoke(*command.split(), "--help").stdout


def sections(command):
    """Each section's text, by its heading."""
    return dict(re.findall(r"^(\w.*):\n((?:  .*\n)+)", help_of(command), re.MULTILINE))


def options_in(text):
    return re.findall(r"^  (--[\w-]+)", text, re.MULTILINE)


def examples(command):
    *_, last = sections(command).values()
    return [shlex.split(line) for line in re.findall(r"^    ids-fs (.*)", last, re.MULTILINE)]


@pytest.mark.parametrize("command", PAGES)
def test_help_fits_a_terminal_and_ends_with_examples_of_the_command(command):
    shown = help_of(command)
    assert shown.startswith(f"Usage: ids-fs {command}")
    assert shown.isascii()
    assert max(map(len, shown.splitlines())) <= 80
    assert not re.search(r"\w\.\.\.$", shown, re.MULTILINE), "a summary is cut short"
    assert examples(command)
    assert not command or {words[0] for words in examples(command)} == {command}


def test_a_run_shows_its_main_options_first_and_each_other_once_under_a_topic():
    shown = sections("run")
    first, *_ = shown.values()
    assert options_in(first) == ["--data", "--target", "--remedy", "--classifier"]
    assert options_in(shown["Other options"]) == ["--jobs", "--config", "--json"]
    declared = map(flag, RunConfig.model_fields.keys() - {"selector"})
    assert sorted(options_in(help_of("run"))) == sorted([*declared, "--config", "--json"])
    assert set().union(*RUN_TOPICS.values()) <= RunConfig.model_fields.keys()


def test_a_run_lists_every_built_in_method():
    listed = re.findall(r"^  (\w+)(?:  |$)", help_of("run"), re.MULTILINE)
    assert listed == [name for methods in BUILTINS.values() for name in methods]


@pytest.mark.parametrize("command", PAGES)
def test_every_example_is_a_valid_command_line(command):
    for name, *words in examples(command):
        assert main.get_command(None, name).make_context(name, words).params


@pytest.mark.integration
@pytest.mark.parametrize("command", PAGES)
def test_every_example_runs(command, store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_demo(rows=1000, seed=0).to_csv("flows.csv", index=False)
    make_demo(rows=300, seed=1).to_csv("new_flows.csv", index=False)
    study = re.search(r"^ +defaults:.*?\n\n", help_of("study"), re.MULTILINE | re.DOTALL)[0]
    (tmp_path / "sizes.yaml").write_text(textwrap.dedent(study))
    run_id = ""
    if "RUN_ID" in help_of(command):
        for selector in ("all", "mi") if command == "compare" else ("mi",):
            run_id = invoke_json("run", selector, "--data", "flows.csv", *QUICK)["run_id"]

    for words in examples(command):
        result = invoke(*(run_id if word == "RUN_ID" else word for word in words))
        assert result.exit_code == 0, result.output
        assert "No effect" not in result.stderr
