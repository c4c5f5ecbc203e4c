"""What a cell's text means, however it is spelled: a number, a word or a blank."""

from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ids_fs.arrays import Floats
from ids_fs.data.cells.arrow import Arrow, as_text, finite, matches, text_bytes

BLANKS = (
    *("", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "?", "(empty)", "[]", "\\n"),
    *("nan", "-nan", "nat", "na", "n/a", "<na>", "null", "#n/a", "#div/0!", "#value!", "#num!"),
    *(sign + word for sign in ("", "+", "-") for word in ("inf", "infinity", "\N{INFINITY}")),
)
_BLANKS = pa.array(BLANKS)
_NO_TEXT = pa.scalar(None, pa.string())
_DECIMAL = r"^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$"
_SPACED_THOUSANDS = r"^[+-]?\d{1,3}([ '\x{2019}]\d{3})+(\.\d+)?$"
_OTHER_NUMBER = r"^(0x[0-9a-f]{1,16}|true|false|\d+(\.\d+)? [kmg]|-?\d+(\.\d+)? ?%)$"
_PRINTABLE = bytes(range(ord(" "), ord("~") + 1))
_SCALES = {"k": 1e3, "m": 1e6, "g": 1e9, "%": 0.01}
# U+FFFD and U+0096 are what is left of an en dash that was decoded wrongly.
_DASHES = r"[\x{2010}-\x{2015}\x{2212}\x{fffd}\x{96}]"
FULL_WIDTH = r"[\x{ff01}-\x{ff5e}]"
_ODD_SPACE = r"[\x00-\x20\x{a0}\x{2000}-\x{200b}\x{202f}\x{3000}\x{feff}]+"


def interpret(texts: Arrow) -> tuple[Arrow, Floats]:
    """For each text, the key that all its spellings share (null if blank), and its number."""
    if len(texts) == 1 and texts.nbytes < 100:
        return _interpret_one(texts[0].as_py())
    return _interpret(texts)


@lru_cache(maxsize=4096)
def _interpret_one(text: str) -> tuple[Arrow, Floats]:
    """Cached, as flows that come one at a time repeat a few words, and patterns compile slowly."""
    keys, numbers = _interpret(pa.array([text], pa.string()))
    numbers.flags.writeable = False
    return keys, numbers


def _interpret(texts: Arrow) -> tuple[Arrow, Floats]:
    keys = pc.utf8_lower(tidy(texts))
    numbers = _parse_numbers(keys)
    is_number = ~np.isnan(numbers)
    if is_number.any():
        keys = pc.if_else(pa.array(is_number), as_text(pa.array(numbers + 0.0)), keys)
    return pc.if_else(pc.is_in(keys, _BLANKS), _NO_TEXT, keys), finite(numbers)


def keys_of(texts: list[str]) -> list[str | None]:
    """The keys of a few texts."""
    return list(interpret(pa.array(texts, pa.string()))[0].to_pylist())


def tidy(texts: Arrow) -> Arrow:
    """Trim texts, and give them plain letters, plain dashes and single spaces."""
    if any(part.translate(None, _PRINTABLE) or b"  " in part for part in text_bytes(texts)):
        texts = pc.utf8_normalize(texts, "NFC")
        if (wide := matches(texts, FULL_WIDTH)).any():
            texts = pc.if_else(wide, pc.utf8_normalize(texts, "NFKC"), texts)
        texts = pc.replace_substring_regex(texts, _DASHES, "-")
        texts = pc.replace_substring_regex(texts, _ODD_SPACE, " ")
    return pc.ascii_trim_whitespace(texts)


def _parse_numbers(keys: Arrow) -> Floats:
    numbers = np.full(len(keys), np.nan)
    # Each pattern is compiled anew, which costs more than matching a column's few words.
    if not matches(keys, r"^([\d.+-]|true$|false$)").any():
        return numbers
    decimal = matches(keys, _DECIMAL)
    numbers[decimal] = np.asarray(keys.filter(pa.array(decimal)).cast(pa.float64()))
    other = matches(keys, f"{_OTHER_NUMBER}|{_SPACED_THOUSANDS}")
    numbers[other] = [_parse_number(key) for key in keys.filter(pa.array(other)).to_pylist()]
    return numbers


def _parse_number(key: str) -> float:
    if key in ("true", "false"):
        return key == "true"
    if key.startswith("0x"):
        return int(key, 16)
    if key[-1] in _SCALES:
        return float(key[:-1]) * _SCALES[key[-1]]
    return float("".join(character for character in key if character in "0123456789+-."))
