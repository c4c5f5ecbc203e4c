"""The manual's commands, snippets and notebooks work as written. `make docs` checks its links."""

import re
import sys
from pathlib import Path

import pytest

import ids_fs
from tests.commands import succeed

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.name)


def test_the_api_reference_has_every_export():
    page = (ROOT / "docs" / "api.md").read_text()
    listed = re.findall(r"^\.\. auto(?:function|class|exception):: (\w+)$", page, re.MULTILINE)
    assert sorted(listed) == ids_fs.__all__


@pytest.mark.integration
@each([page for page in PAGES if BLOCK.search(page.read_text())])
def test_a_pages_commands_and_snippets_run(path, store, tmp_path):
    """One shell runs the blocks in order. A snippet may use the names of the one before it."""
    script = []
    for language, code in BLOCK.findall(path.read_text()):
        if language == "sh":
            script.append(code)
        elif script and script[-1].startswith("python - <<'SNIPPET'"):
            script[-1] = script[-1].removesuffix("SNIPPET\n") + code + "SNIPPET\n"
        else:
            script.append(f"python - <<'SNIPPET'\n{code}SNIPPET\n")
    assert succeed("bash", "-euo", "pipefail", "-c", "".join(script), cwd=tmp_path)


@pytest.mark.integration
@each(sorted(ROOT.glob("notebooks/*.ipynb")))
def test_a_notebook_runs(path, store, tmp_path, monkeypatch):
    import nbclient
    import nbformat

    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    notebook = nbformat.read(path, as_version=4)
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=600)
    assert notebook.cells[-1].outputs
