"""Zeek's `history`, the one column in which letter case means something."""

import pyarrow as pa
import pyarrow.compute as pc

from ids_fs.data import cells
from ids_fs.data.cells import Arrow
from ids_fs.data.names import name_key

_HISTORY = r"(?i)^\s*[shadfrcgtwiqx^<]+\s*$"


def with_directions_marked(name: str, texts: Arrow) -> Arrow:
    """Spell the responder's packets as `<d` for `d`. Other columns, and marked ones, stay."""
    if name_key(name) != "history" or pa.types.is_primitive(texts.type):
        return texts
    texts = cells.as_text(texts)
    marked = pc.replace_substring_regex(texts, "<?([a-z])", r"<\1")
    return pc.if_else(pc.match_substring_regex(texts, _HISTORY), marked, texts)
