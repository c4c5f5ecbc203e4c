"""The manual's commands, snippets and notebooks work as written. `make docs` checks its links."""

import re
import sys
from pathlib import Path

import pytest

import ids_fs
from tests.commands import succeed
from tests.manual import BASH, ROOT, TUTORIAL, script_of

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.name)


def test_the_api_reference_has_every_export():
    page = (ROOT / "docs" / "api.md").read_text()
    listed = re.findall(r"^\.\. auto(?:function|class|exception):: (\w+)$", page, re.MULTILINE)
    assert sorted(listed) == ids_fs.__all__


@pytest.mark.integration
@each([page for page in PAGES if script_of(page) and page != TUTORIAL])
def test_a_pages_commands_and_snippets_run(path, store, tmp_path):
    """test_packaging.py follows the tutorial, with the wheel installed."""
    assert succeed(*BASH, script_of(path), cwd=tmp_path)


@pytest.mark.integration
@each(sorted(ROOT.glob("notebooks/*.ipynb")))
def test_a_notebook_runs(path, store, tmp_path, monkeypatch):
    import nbclient
    import nbformat

    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    notebook = nbformat.read(path, as_version=4)
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=600)
    assert notebook.cells[-1].outputs
