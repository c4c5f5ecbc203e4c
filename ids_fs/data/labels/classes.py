"""Labels, which are text, and the classes that they fall into."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from ids_fs.arrays import Mask
from ids_fs.data import cells
from ids_fs.data.cells import Arrow, Column
from ids_fs.data.reading.limits import MOST_CLASSES
from ids_fs.errors import InputError

BENIGN, ATTACK = "benign", "attack"
"""The two classes of the binary task."""
BENIGN_WORDS = ("benign", "normal", "benigntraffic", "benign traffic", "normal traffic")
_PERHAPS_BENIGN = ("legitimate", "legit", "clean", "none", "no attack", "non-attack")
_SAYS_BENIGN = re.compile(
    r"(?!.*\b(?:not|non|no|un)\b)(?:.*\bbenign(?:traffic)?\b.*|normal(?: ?(?:traffic|final))?)"
)
NOT_AVAILABLE = ("na", "n/a")
_NOT_BLANK = ("null", "inf", "infinity", "nat", *NOT_AVAILABLE)
"""Among numbers these stand for a missing one, but as labels they are names."""
_BLANK_LABELS = frozenset(cells.BLANKS) - frozenset(_NOT_BLANK)
_MOST_LABELS = 5000


def label_key(label: str) -> str | None:
    """What all spellings of a tidy label share, or None if it is blank."""
    key = label.lower()
    if key in _BLANK_LABELS:
        return None
    if key in ("true", "false"):
        return str(int(key == "true"))
    # KDD Cup 99 ends each label with a period, and pandas writes `2.0` in a column with gaps.
    return re.sub(r"(?<=[^\W_])\.$|^(-?\d+)[.,]0+$", r"\1", key)


def label_keys(labels: Iterable[str]) -> list[str | None]:
    return list(map(label_key, cells.tidy(pa.array(list(labels), pa.string())).to_pylist()))


def read_labels(target: str, raw: Arrow) -> tuple[Column, Arrow, Arrow]:
    """Labels with one spelling each; and each distinct cell's key and tidy text."""
    codes, texts = cells.distinct(raw)
    if len(texts) > 2:
        _refuse_continuous(target, texts)
    if len(texts) > _MOST_LABELS:
        raise too_many_classes(target, len(texts))
    texts = cells.tidy(texts)
    keys = label_keys(texts.to_pylist())
    names = [
        key if key and re.fullmatch(r"-?\d+", key) else text
        for key, text in zip(keys, texts.to_pylist(), strict=True)
    ]
    key_array = pa.array(keys, pa.string())
    return cells.merge_spellings(codes, key_array, pa.array(names, pa.string())), key_array, texts


def rename(labels: Column, names: Mapping[str, str], blank: str | None = None) -> Column:
    """Labels under other names, of which several may be the same, and with the blanks named."""
    new = pa.array([blank, *(names.get(label, label) for label in labels.cat.categories)], "string")
    places = np.add(labels.cat.codes.to_numpy(), 1, dtype=np.int32)
    return read_labels("", new.dictionary_encode().take(places))[0]


def gather(labels: Collection[str], classes: Mapping[str, Collection[str]]) -> dict[str, str]:
    """The class of each label that one lists. A name in full goes first, then a longer pattern."""
    entries = [(entry, name) for name, listed in classes.items() for entry in (name, *listed)]
    entries.sort(key=lambda pair: ("*" not in pair[0], len(pair[0].replace("*", ""))))
    keys = dict(zip(labels, label_keys(labels), strict=True))
    wanted = zip(label_keys(entry for entry, _ in entries), entries, strict=True)
    return {label: name for key, (_, name) in wanted for label in _fitting(key, keys)}


def fitting(entry: str, labels: Collection[str]) -> list[str]:
    """The labels that are this name, or that fit a pattern such as `DDoS-*`."""
    wanted, *keys = label_keys([entry, *labels])
    return _fitting(wanted, dict(zip(labels, keys, strict=True)))


def _fitting(wanted: str | None, keys: Mapping[str, str | None]) -> list[str]:
    if wanted is None or "*" not in wanted:
        return [label for label, key in keys.items() if key == wanted]
    pattern = re.compile(".*".join(map(re.escape, wanted.split("*"))))
    return [label for label, key in keys.items() if pattern.fullmatch(key or "")]


def in_order(labels: Column) -> pd.Categorical:
    """Labels with their classes in an order that letter case does not change."""
    names = labels.cat.categories.tolist()
    keys = dict(zip(names, label_keys(names), strict=True))
    ordered = sorted(names, key=lambda name: _numbers_first(keys[name] or ""))
    return pd.Categorical(labels.cat.reorder_categories(ordered))


def usually_benign(classes: Sequence[str], usual: Collection[str] = ()) -> list[str]:
    """The classes that a profile or their own names call benign."""
    keys = dict(zip(classes, label_keys(classes), strict=True))
    named = set(label_keys(usual))
    if found := [name for name in classes if keys[name] in named or says_benign(name)]:
        return found
    # Among numbered classes, 0 is surely benign only in a yes-or-no label.
    perhaps = [*_PERHAPS_BENIGN, *(["0"] if set(keys.values()) == {"0", "1"} else [])]
    return [name for word in perhaps for name in classes if keys[name] == word][:1]


def says_benign(name: str) -> bool:
    """Whether a name such as `Normal`, `1.benign` or `Benign_Final` leaves no doubt."""
    return bool(_SAYS_BENIGN.fullmatch(" ".join(re.findall(r"[^\W\d_]+", name.lower()))))


def blank_class(blank: Mask, other_labels: Iterable[Column]) -> str | None:
    """The class of the rows with a blank label, if another label calls just those benign."""
    for other in other_labels:
        said = other[blank].unique()
        if len(said) == 1 and not (other[~blank] == said[0]).any():
            if said[0] == 0:
                return BENIGN
            if usually_benign([str(said[0])]):
                return str(said[0])
    return None


def too_many_classes(target: str, count: int) -> InputError:
    return InputError(
        f"{target!r} has {count:,} distinct values, and the limit is {MOST_CLASSES} classes. "
        "If it is continuous or an id, change --target; else gather its labels in a profile."
    )


def _refuse_continuous(target: str, texts: Arrow) -> None:
    """A few labels such as `1.1` and `1.10` are names, but many fractions are measurements."""
    keys, numbers = cells.interpret(texts)
    numbers = numbers[np.asarray(keys.is_valid())]
    if len(numbers) > MOST_CLASSES // 4 and not np.isnan(numbers).any() and (numbers % 1).any():
        raise InputError(
            f"{target!r} holds continuous numbers, not classes. Name the label column with "
            "--target, or bin its values."
        )


def _numbers_first(key: str) -> tuple[float, str]:
    return int(key) if re.fullmatch(r"-?[0-9]+", key) else np.inf, key
