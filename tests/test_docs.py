"""The manual's commands, snippets, links and notebooks work as written."""

import re
import sys
from pathlib import Path

import pytest

from tests.commands import succeed

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.name)


@each(PAGES)
def test_links_lead_somewhere(path):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", path.read_text()):
        linked = path.parent / target if target else path
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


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
