"""Names as a figure can show them: short, in an installed font, and never two alike."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import count

FONT = "DejaVu Sans"
"""It comes with matplotlib, and has Latin, Greek, Cyrillic, Arabic and Hebrew letters."""
LIMIT = 26
_REGULAR = (400, "normal")


def short_labels(names: Iterable[str], limit: int = LIMIT) -> dict[str, str]:
    """A label of its own for each name. Give all the names of a page, so that its figures agree.

    A label gets a number if it would equal another, or if no installed font has its letters.
    The macro `key` tells a reader which name each such label stands for.
    """
    ordered = sorted(dict.fromkeys(names))
    short = {name: shorten(name, limit) for name in ordered}
    drawn = {name: "".join(filter(_font_with, label)).strip() for name, label in short.items()}
    uses = Counter(drawn.values())
    labels, numbers = {}, count(1)
    for name in ordered:
        label = drawn[name]
        # A name that itself starts like a numbered label could be taken for one.
        is_clear = label == short[name] and uses[label] == 1 and not label.startswith("#")
        labels[name] = label if is_clear else f"#{next(numbers)} {label}".strip()
    return labels


def shorten(name: str, limit: int = LIMIT) -> str:
    """A name on one line, cut in the middle: long names tend to differ at their ends."""
    name = " ".join(str(name).split())
    if len(name) <= limit:
        return name
    head = limit // 2
    return f"{name[:head]}…{name[head + 1 - limit :]}"


def fonts_for(text: str) -> list[str]:
    """The usual font, then installed ones for the letters that it lacks."""
    return list(dict.fromkeys([FONT, *filter(None, map(_font_with, text))]))


@cache
def _font_with(character: str) -> str | None:
    if character.isascii():
        return FONT
    from matplotlib import font_manager

    # Matplotlib would print a warning for each family that has no regular weight.
    fonts = font_manager.fontManager.ttflist
    installed = {font.name for font in fonts if (font.weight, font.style) == _REGULAR}
    # A "Last Resort" font has a box for every character.
    others = sorted(name for name in installed if "LastResort" not in name.replace(" ", ""))
    for family in (FONT, *others):
        file = font_manager.findfont(font_manager.FontProperties(family=[family]))
        if font_manager.get_font(file).get_char_index(ord(character)):
            return family
    return None
