import re
import sys

import pytest

from ids_fs.cli.commands import run as run_command
from ids_fs.cli.output import printable, progress_display
from tests.commands import call, invoke

HEAVY = {"matplotlib", "mlflow", "numba", "numpy", "optuna", "pandas", "scipy", "sklearn"}


@pytest.mark.parametrize(
    ("args", "status"), [("--help", 0), ("run --sed 1", 2), ("run all --remedy smite", 2)]
)
def test_help_and_typos_import_nothing_heavy(args, status):
    result = call(sys.executable, "-X", "importtime", "-m", "ids_fs", *args.split())
    imported = set(re.findall(r"\| +(\w+)$", result.stderr, re.MULTILINE))
    assert result.returncode == status
    assert "click" in imported
    assert not imported & HEAVY


def test_a_typo_gets_a_suggestion():
    assert "--split-seed" in invoke("run", "--split_sed", "1").stderr


def test_a_crash_shows_its_traceback_without_passwords(monkeypatch):
    def crash(*_):
        raise RuntimeError("at http://me:" + "s3cret@host")

    monkeypatch.setattr(run_command, "run_and_print", crash)
    result = invoke("run")
    assert result.exit_code == 1
    assert "RuntimeError: at http://host" in result.stderr


def test_users_text_cannot_steer_the_terminal():
    assert printable("[red]a\x1b[2J\rb\n") == "[red]a\ufffd[2J\ufffdb\n"


def test_progress_in_a_log_is_a_few_lines_on_standard_error(capsys):
    with progress_display() as progress:
        for done in range(101):
            progress("Search", done, 100)
    lines = "".join(f"Search {done}/100\n" for done in (0, 25, 50, 75, 100))
    assert capsys.readouterr() == ("", lines)
