"""The second process gives the pictures that this one would, or says that it has none."""

import subprocess
import sys

import pandas as pd
import psutil
import pytest

from ids_fs.cli.startup import drawing_aside
from ids_fs.rendering.drawing import draw, drawing_process

CONFUSION = pd.DataFrame([[5, 1], [0, 7]], ["normal", "$dös$"], ["normal", "$dös$"])
DRAWINGS = [("confusion", "ids_fs.jobs.run.class_figures:confusion_figure", (CONFUSION,))]


def drawing_processes():
    children = psutil.Process().children()
    return [c for c in children if c.status() != "zombie" and "drawing" in "".join(c.cmdline())]


def test_both_processes_draw_the_same_bytes():
    with drawing_process() as process:
        process.submit(DRAWINGS)
        assert process.pictures() == draw(DRAWINGS)


def test_a_process_that_has_died_has_no_pictures():
    with drawing_process() as process:
        [child] = drawing_processes()
        child.kill()
        process.submit(DRAWINGS)
        assert process.pictures() is None


def test_an_interrupt_leaves_no_process():
    with pytest.raises(KeyboardInterrupt), drawing_process():
        raise KeyboardInterrupt
    assert not drawing_processes()


@pytest.mark.integration
@pytest.mark.parametrize("sabotage", ["", "sys.executable = 'absent'", "drawing.__name__ = 'no'"])
def test_the_command_stores_its_figures_whichever_process_draws(store, flows_file, sabotage):
    script = f"""
import os, sys
from ids_fs.cli.main import main
from ids_fs.rendering import drawing
os.cpu_count = lambda: 2
{sabotage}
options = ["--population=4", "--generations=1", "--classifier=decision_tree", "--score-front"]
main(["run", "nsga2", "--data", sys.argv[1], *options], standalone_mode=False)
assert ("matplotlib" in sys.modules) == {bool(sabotage)}
"""
    subprocess.run([sys.executable, "-c", script, flows_file], check=True)
    pictures = {file.stem for file in store.database.parent.rglob("*.png")}
    assert pictures == {
        *("per_class_recall", "confusion_matrix", "roc_precision_recall", "importance"),
        *("pareto_front", "convergence", "front_scores"),
    }


@pytest.mark.parametrize(("name", "value"), [("executable", None), ("frozen", True)])
def test_a_python_without_an_interpreter_to_start_draws_by_itself(name, value, monkeypatch):
    monkeypatch.delitem(sys.modules, "matplotlib", raising=False)
    monkeypatch.setattr(sys, name, value, raising=False)
    with drawing_aside(2) as process:
        assert process is None
