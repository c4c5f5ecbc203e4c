"""Fill the manual's tables and figures from the newest finished studies in the store.

    python experiments/publish.py docs/results.md docs/papers.md

Only what lies between `<!-- study: WHAT -->` and `<!-- end -->` is written. WHAT is one of

    NAME DATASET COMPARISON          one table; COMPARISON is the start of its key, such as table-4
    NAME DATASET COMPARISON FIGURE   one figure, saved under images/ beside the page
    NAME DATASET COMPARISON FILE.md  one of its Markdown files, such as summary.md

DATASET is `*` for a study on several datasets.
"""

import io
import json
import re
import sys
from functools import cache
from pathlib import Path

import pandas as pd
from PIL import Image

from ids_fs.errors import InputError
from ids_fs.jobs.study.report.grid import data_note, flat, star_note
from ids_fs.jobs.study.report.tables import COLUMNS
from ids_fs.rendering.tables import escape_markdown, to_markdown
from ids_fs.tracking import schema
from ids_fs.tracking.artifacts import read_artifact
from ids_fs.tracking.reader import get_run, search_runs
from ids_fs.tracking.store import connect

BLOCK = re.compile(r"(<!-- study: (.+?) -->\n)(?:(?!<!-- study: ).)*?(<!-- end -->)", re.DOTALL)
PALETTE_COLOURS = 128


def publish(page):
    store = connect()
    find = cache(lambda name, dataset: newest(store, name, dataset))

    def fill(block):
        name, dataset, *part = block[2].split()
        return f"{block[1]}{content(store, page, find(name, dataset), *part)}\n{block[3]}"

    text = page.read_text(encoding="utf-8")
    filled, blocks = BLOCK.subn(fill, text)
    if blocks != text.count("<!-- study: "):
        raise InputError(f"A `<!-- study: ... -->` line of {page} lacks its `<!-- end -->`.")
    page.write_text(filled, encoding="utf-8")


def newest(store, name, dataset):
    """The summary of the last finished invocation of a study on some data."""
    wanted = {schema.STUDY_TAG: name, schema.DATASET_TAG: dataset, schema.COMPLETE_TAG: "true"}
    if dataset == "*":
        del wanted[schema.DATASET_TAG]
    studies = search_runs(store, where=f"tags.`{schema.KIND_TAG}` = 'study'")
    found = [run for run in studies if wanted.items() <= run.tags.items()]
    if not found:
        raise InputError(f"{store.address} holds no finished study {name} on {dataset}. Run it.")
    run = found[-1]
    return json.loads(read_artifact(store, run, schema.STUDY_SUMMARY)) | {"run_id": run.run_id}


def content(store, page, summary, key, figure=None):
    matches = [one for one in summary["comparisons"] if f"{one['key']}-".startswith(f"{key}-")]
    if len(matches) != 1:
        keys = ", ".join(one["key"] for one in summary["comparisons"])
        raise InputError(f"{key!r} must be the start of exactly one of: {keys}.")
    if figure and figure.endswith(".md"):
        artifact = f"{matches[0]['key']}/{figure}"
        return read_artifact(store, get_run(store, summary["run_id"]), artifact).decode().rstrip()
    return picture(store, page, summary, matches[0], figure) if figure else table(matches[0])


def table(comparison):
    """Each cell holds our figure, then in brackets the published one and the difference."""
    figures = pd.DataFrame(comparison["table"], columns=COLUMNS)
    parts = [
        to_markdown(flat(figures)).rstrip(),
        escape_markdown(star_note(figures)),
        data_note(figures),
    ]
    return "\n\n".join(filter(None, parts))


def picture(store, page, summary, comparison, figure):
    if figure not in comparison["figures"]:
        raise InputError(f"{comparison['key']} has the figures {list(comparison['figures'])}.")
    artifact = comparison["figures"][figure]
    data = "" if ", " in summary["data"] else summary["data"]
    name = re.sub(r"\W+", "-", f"{summary['name']} {data} {comparison['key']} {figure}")
    file = page.parent / "images" / f"{name}.png"
    file.parent.mkdir(exist_ok=True)
    image = Image.open(
        io.BytesIO(read_artifact(store, get_run(store, summary["run_id"]), artifact))
    )
    image.quantize(PALETTE_COLOURS, Image.Quantize.FASTOCTREE).save(file, optimize=True)
    return f"![{comparison['title']}](images/{file.name})"


if __name__ == "__main__":
    try:
        for name in sys.argv[1:] or sys.exit(__doc__):
            publish(Path(name))
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
