"""Self-contained HTML pages: nothing is loaded from elsewhere, and every value is escaped.

MLflow shows a page in a frame that is 579 pixels wide on a laptop, and that no link can leave.
Links to other runs therefore belong in the run's description.
"""

import base64
import io
from collections.abc import Iterable
from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from PIL import Image

from ids_fs.rendering.tables import cell, numeric_columns
from ids_fs.version import VERSION

PIXELS_PER_INCH = 150
"""Of a figure's PNG."""
_CSS_PIXELS_PER_INCH = 100
_LONG_WORD = 16


def render(template: str, /, **context: Any) -> str:
    """Fill a template under `jobs/`. `templates/macros.html` holds the parts that pages share."""
    return _environment().get_template(template).render(context)


def count(number: int, singular: str, plural: str | None = None) -> str:
    """`1 row`, `1,043 rows`."""
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def joined(names: Iterable[str], most: int) -> str:
    """`a, b and c`, or `a, b and 5 more`."""
    items = list(names)
    if len(items) > most:
        items[most - 1 :] = [f"{len(items) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def percent(share: float) -> str:
    """A share that rounds to 0% or 100% only if it is exactly that."""
    if 0 < share < 0.001:
        return "under 0.1%"
    return "over 99.9%" if 0.999 < share < 1 else f"{share:.1%}".replace(".0%", "%")


def _has_long_word(text: str) -> bool:
    return any(len(word) > _LONG_WORD for word in text.split())


def file_size(size: float) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:,.1f} kB"


def _data_url(image: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(image).decode()


def _css_width(image: bytes) -> int:
    return Image.open(io.BytesIO(image)).width * _CSS_PIXELS_PER_INCH // PIXELS_PER_INCH


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader("ids_fs.rendering"), PackageLoader("ids_fs", "jobs")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "cell": cell,
        "counted": count,
        "percent": percent,
        "numeric_columns": numeric_columns,
        "data_url": _data_url,
        "css_width": _css_width,
    }
    environment.tests["long"] = _has_long_word
    environment.globals["version"] = VERSION
    return environment
