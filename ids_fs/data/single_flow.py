"""Encodes one flow at a time quickly. Stored models carry this module.

Setting up the work on a column costs far more than its one cell does. A cell's features depend on
no other cell, so what `FlowEncoder` once made of a word is remembered and used again.
"""

from collections.abc import Hashable
from functools import lru_cache, partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ids_fs.data.encoding import LARGEST, FlowEncoder, Rule

_MOST_REMEMBERED = 10_000
_NUMBERS = (int, float, np.int64, np.float64)
_FLAGS = (bool, np.bool_)


class SingleFlowEncoder:
    def __init__(self, encoder: FlowEncoder) -> None:
        self._encoder = encoder
        forms = encoder.schema_.columns
        self._takes_numbers = {
            name
            for name, form in forms.items()
            if (form.kind, form.base, form.grouped) == ("numeric", 10, False)
        }
        self._remembered: dict[Hashable, list[float]] = {}
        self._places = lru_cache(maxsize=8)(partial(_find_places, encoder))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._encoder,)  # What it remembers is the text of flows.

    def transform(self, flow: pd.DataFrame) -> NDArray[np.float32]:
        """What the encoder's `transform` gives for a DataFrame of one row."""
        places = self._places(tuple(map(str, flow.columns.tolist())))
        if places is None:
            return self._encoder.transform(flow)
        cells = [_cell(flow, place) for place in places]
        features: list[float] = []
        for rule, cell, place in zip(self._encoder.rules_, cells, places, strict=True):
            is_number = rule.column in self._takes_numbers and type(cell) in _NUMBERS
            if is_number and abs(cell) < LARGEST and abs(cell - rule.offset) < LARGEST:
                features.append(cell - rule.offset)
            elif known := self._remembered.get(_key(rule, cell)):
                features += known
            elif rule.kind == "presence" and type(cell) is str:
                # Free text is new in most flows, so only its own column is read.
                form = self._encoder.schema_.columns[rule.column]
                present = float(form.present(flow.iloc[:, place])[0])
                self._remember(_key(rule, cell), [present])
                features.append(present)
            else:
                return self._learn(flow, cells)
        return np.array([features], np.float32)

    def _learn(self, flow: pd.DataFrame, cells: list[Any]) -> NDArray[np.float32]:
        features: NDArray[np.float32] = self._encoder.transform(flow)
        values, start = features[0].tolist(), 0
        for rule, cell in zip(self._encoder.rules_, cells, strict=True):
            if key := _key(rule, cell):
                self._remember(key, values[start : start + len(rule.names)])
            start += len(rule.names)
        return features

    def _remember(self, key: Hashable, features: list[float]) -> None:
        if len(self._remembered) > _MOST_REMEMBERED:
            self._remembered.clear()
        self._remembered[key] = features


def _find_places(encoder: FlowEncoder, names: tuple[str, ...]) -> list[int] | None:
    """Where each rule's cell is; None if a name is repeated or a column is absent."""
    places = {name: place for place, name in enumerate(names)}
    found = encoder.schema_.find(places)
    if len(places) < len(names) or len(found) < len(encoder.rules_):
        return None
    return [places[found[rule.column]] for rule in encoder.rules_]


def _cell(flow: Any, place: int) -> Any:
    # Each public way to a row or a cell takes pandas about as long as the classifier needs.
    column = flow._get_column_array(place)
    return column.item() if isinstance(column, np.ndarray) else column[0]


def _key(rule: Rule, cell: object) -> Hashable:
    """None for a cell that is not worth remembering, or that is refused in some flows."""
    if cell is None or cell is pd.NA or (isinstance(cell, float) and cell != cell):
        return None if rule.none_not_blank else (rule.column, None)
    if rule.kind in ("numeric", "time"):
        is_safe = type(cell) in _FLAGS or (isinstance(cell, str) and not {".", ","} & set(cell))
    else:
        is_safe = type(cell) in (str, *_FLAGS, *_NUMBERS)
    return (rule.column, type(cell), cell) if is_safe else None
