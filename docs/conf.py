"""Sphinx's settings for the manual, which `make docs` builds.

The source folder is the whole repository, so that a relative link which works on a Git host also
works on the site, and is checked.
"""

import re
from pathlib import Path

from docutils import nodes
from sphinx import addnodes

from ids_fs.version import VERSION

project = "ids_fs"
release = VERSION
root_doc = "docs/index"
include_patterns = ["README.md", "CHANGELOG.md", "CITATION.md", "docs/*.md"]
exclude_patterns = [".*", "build", "mlruns", "mlartifacts"]

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.autosummary", "numpydoc"]
myst_heading_anchors = 4
# A name under "See Also" must lead somewhere too.
nitpicky = True
# Quotes and dashes stay as typed, because they may be part of an option.
smartquotes = False
highlight_language = "text"

default_role = "literal"
autodoc_typehints = "none"
autodoc_member_order = "bysource"
autosummary_generate = False
numpydoc_show_class_members = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"ids_fs {VERSION}"
html_show_copyright = False
html_copy_source = False
html_static_path = ["static"]
html_css_files = ["manual.css"]
templates_path = ["templates"]
html_additional_pages = {"index": "redirect.html"}


def unlink_folders(app, doctree):
    """A Git host can list a folder and a site cannot, so such a link becomes plain text."""
    here = Path(app.env.doc2path(app.env.docname)).parent
    for link in list(doctree.findall(addnodes.pending_xref)):
        if link["reftype"] == "myst" and not link["refdomain"]:
            target = link["reftarget"]
            if (here / target).is_dir():
                link.replace_self(nodes.inline("", "", *link.children))


def tidy_signature(app, what, name, obj, options, signature, returns):
    if hasattr(obj, "model_fields"):
        return "(**options)", returns
    return signature and re.sub(r"<function (\w+)>", r"\1", signature), returns


def list_options(app, what, name, obj, options, lines):
    """Follow the docstring of a class of options with the texts that `--help` shows."""
    fields = getattr(obj, "model_fields", {})
    own = [option for option in fields if option not in obj.__base__.model_fields]
    if own:
        lines += ["", ".. rubric:: Options", ""]
    for option in own:
        lines += [f"``{option}={fields[option].default!r}``", f"    {fields[option].description}"]


def setup(app):
    app.connect("autodoc-process-signature", tidy_signature, priority=400)
    app.connect("autodoc-process-docstring", list_options, priority=600)
    app.connect("doctree-read", unlink_folders)
