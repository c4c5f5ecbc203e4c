"""The look that all figures share. Nothing here touches pyplot or the user's own settings."""

import io
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from matplotlib import rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from ids_fs.rendering.labels import fonts_for
from ids_fs.rendering.labels import shorten as shorten
from ids_fs.rendering.page import PIXELS_PER_INCH

INK = "#1c2733"
MUTED = "#5d6b7a"
FAINT = "#a9b4c0"
RULE = "#e3e8ed"
BLUE = "#1f62a8"
ORANGE = "#d2601a"
GREEN = "#23855c"
PALETTE = (BLUE, ORANGE, GREEN, "#8a56ac", "#c2397a", "#1a9bb0", "#a08a12", "#7a5230", MUTED, INK)
BLUES = LinearSegmentedColormap.from_list("blues", ["#ffffff", "#9cc1e6", BLUE])

WIDTH = 6.8
"""Inches. Text stays legible when a figure this wide shrinks into MLflow's artifact pane."""

STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "text.usetex": False,
    "axes.edgecolor": FAINT,
    "axes.facecolor": "white",
    "axes.labelcolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.grid": True,
    "grid.color": RULE,
    "xtick.color": FAINT,
    "ytick.color": FAINT,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "xtick.labelsize": 9,
    "ytick.labelsize": 9,
}


class Margins(NamedTuple):
    """Inches around the axes, and between them."""

    left: float = 0.75
    right: float = 0.2
    top: float = 0.4
    bottom: float = 0.55
    between: float = 0.75


def new_figure(
    width: float = WIDTH, *, height: float, margins: Margins, columns: int = 1, **subplots: Any
) -> tuple[Figure, Any]:
    """A figure and its axes, as `Figure.subplots` returns them.

    The margins are given, since matplotlib's own layout about doubles the time to draw.
    """
    room = width - margins.left - margins.right - margins.between * (columns - 1)
    grid = {
        "left": margins.left / width,
        "right": 1 - margins.right / width,
        "top": 1 - margins.top / height,
        "bottom": margins.bottom / height,
        "wspace": margins.between * columns / room,
    }
    with rc_context(STYLE):
        figure = Figure((width, height), PIXELS_PER_INCH, facecolor="white")
        FigureCanvasAgg(figure)
        axes = figure.subplots(1, columns, gridspec_kw=grid, **subplots)
    for panel in figure.axes:
        panel.set_prop_cycle(color=PALETTE)
    return figure, axes


def png(figure: Figure) -> bytes:
    """Draw a figure once."""
    canvas: Any = FigureCanvasAgg(figure)
    with _drawing(figure):
        canvas.draw()
    content = io.BytesIO()
    Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba()).convert("RGB").save(
        content, "png", compress_level=3
    )
    return content.getvalue()


def pdf(figure: Figure) -> bytes:
    """With TrueType fonts, which publishers ask for, and no date."""
    content = io.BytesIO()
    with _drawing(figure), rc_context({"pdf.fonttype": 42}):
        figure.savefig(content, format="pdf", metadata={"CreationDate": None})
    return content.getvalue()


@contextmanager
def _drawing(figure: Figure) -> Iterator[None]:
    """A `$` in any of a figure's text is a dollar sign, never a formula."""
    with rc_context(STYLE), warnings.catch_warnings():
        # A name in a script that the font lacks is still readable in the page's tables.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        for text in figure.findobj(Text):
            text.set_parse_math(False)
            if not text.get_text().isascii():
                text.set_fontfamily(fonts_for(text.get_text()))
        yield


def room_for(labels: Iterable[str], points: float = 9) -> float:
    """The inches that the widest of some labels needs."""
    figure = Figure(dpi=PIXELS_PER_INCH)
    FigureCanvasAgg(figure)
    texts = (
        figure.text(0, 0, label, size=points, parse_math=False, family=fonts_for(label))
        for label in labels
    )
    with warnings.catch_warnings(action="ignore"):
        return max(text.get_window_extent().width for text in texts) / PIXELS_PER_INCH
