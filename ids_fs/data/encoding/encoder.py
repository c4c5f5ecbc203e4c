"""The encoder: a schema, and a rule for each of its columns."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, replace
from itertools import compress
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin

from ids_fs.arrays import Mask
from ids_fs.data.dataset import Dataset, Missing
from ids_fs.data.encoding.fitting import fit_rule
from ids_fs.data.encoding.rules import Rule
from ids_fs.data.reading.names import unique_names
from ids_fs.data.schema.formats import Kind
from ids_fs.data.schema.learning import learn_schema
from ids_fs.data.schema.schema import Schema
from ids_fs.errors import InputError
from ids_fs.features import FeatureNames, with_names


class FlowEncoder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Impute numbers, one-hot encode categories and reduce free text to a presence flag.

    A blank is a level of its own. A level that `fit` did not see, or that is not among a
    column's 100 commonest, is zero in all of the column's features.

    `fit` also fixes how each column's cells are read, so a flow gets the same features alone and
    among any others. `transform` refuses a numeric column of which half the cells or more cannot
    be read, and logs a warning if there are fewer.

    Parameters
    ----------
    kinds : mapping of column to kind, default=None
        The columns to encode. By default all of them, with kinds inferred from their values.
    missing : {"median", "zero"}, default="median"
        What a missing number becomes. With "median", columns over 40% missing are dropped.
    keep : collection of str, default=()
        Columns that stay however much is missing, and whose levels may be addresses or free text.
    schema : Schema, default=None
        How the columns are read, as `FlowEncoder.of(dataset)` passes it on from `load_dataset`.
        By default it is learned from the values that `fit` sees.

    Attributes
    ----------
    schema_ : Schema
        How each required column is read.
    required_columns_ : tuple of str
        The raw columns that `transform` needs.
    columns_ : tuple of str
        The raw column of each feature.
    discrete_ : ndarray of bool
        Which features are one-hot levels or presence flags.
    dropped_ : dict
        Why each column that gives no feature was left out.

    See Also
    --------
    Detector : The encoder, a selector, a remedy and a classifier in one.
    load_dataset : Reads labelled flows, and leaves out identifiers and second labels.

    Examples
    --------
    >>> import pandas as pd
    >>> from ids_fs import FlowEncoder
    >>> flows = pd.DataFrame({"bytes": [40, None, 1500], "proto": ["tcp", "udp", "tcp"]})
    >>> encoder = FlowEncoder().fit(flows)
    >>> encoder.get_feature_names_out().tolist()
    ['bytes', 'proto_tcp', 'proto_udp']
    >>> encoder.transform(pd.DataFrame({"Bytes": ["2,500", "-"], "proto": "UDP"})).tolist()
    [[2500.0, 0.0, 1.0], [770.0, 0.0, 1.0]]
    """

    def __init__(
        self,
        kinds: Mapping[str, Kind] | None = None,
        missing: Missing = "median",
        keep: Collection[str] = (),
        schema: Schema | None = None,
    ) -> None:
        self.kinds = kinds
        self.missing = missing
        self.keep = keep
        self.schema = schema

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        """An unfitted encoder with a dataset's settings."""
        return cls(dataset.summary.kinds, dataset.missing, dataset.kept, dataset.schema)

    def fit(self, X: pd.DataFrame, y: object = None) -> Self:
        """Learn medians and levels from training rows."""
        schema = self.schema or learn_schema(X, self.kinds)
        schema = schema.restrict(self.kinds or schema.columns)
        columns = schema.read(X)
        self.dropped_: dict[str, str] = {}
        rules = []
        for name, form in schema.columns.items():
            outcome = fit_rule(name, columns[name], form, self.missing, name in self.keep)
            if isinstance(outcome, str):
                self.dropped_[name] = outcome
            else:
                rules.append(outcome)
        if not rules:
            raise InputError(
                "No usable column is left: each is constant or over 40% missing in the training "
                "rows. Add columns that describe the flows, or name one with --keep."
            )
        names = iter(unique_names(name for rule in rules for name in rule.names))
        self.rules_ = [replace(r, names=tuple(next(names) for _ in r.names)) for r in rules]
        self.schema_ = schema.restrict(self.required_columns_)
        return self

    def transform(self, X: pd.DataFrame) -> NDArray[np.float32]:
        """Encode flows, clean or raw, as finite numbers in column-major order."""
        return self.encode(self.schema_.read(X), len(X))

    def encode(self, columns: Mapping[str, Any], rows: int) -> NDArray[np.float32]:
        """The part of `transform` that follows the schema's reading."""
        features = np.zeros((sum(len(rule.names) for rule in self.rules_), rows), np.float32)
        start = 0
        for rule in self.rules_:
            out = features[start : start + len(rule.names)]
            rule.write(columns[rule.column], self.schema_.columns[rule.column], out)
            start += len(rule.names)
        return features.T

    def fit_transform(self, X: pd.DataFrame, y: object = None) -> Any:
        """Fit and encode. A selector that gets the result knows each feature's name and column."""
        features = self.fit(X).transform(X)
        names = FeatureNames(tuple(self.get_feature_names_out()), self.columns_)
        return with_names(features, names)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """The unique name of each feature, such as `duration` or `proto_tcp`."""
        return np.array([name for rule in self.rules_ for name in rule.names], dtype=object)

    @property
    def columns_(self) -> tuple[str, ...]:
        """The raw column of each feature."""
        return tuple(rule.column for rule in self.rules_ for _ in rule.names)

    @property
    def discrete_(self) -> Mask:
        """Which features are one-hot levels or presence flags."""
        return np.array([r.kind in ("category", "presence") for r in self.rules_ for _ in r.names])

    @property
    def required_columns_(self) -> tuple[str, ...]:
        """The raw columns that `transform` needs."""
        return tuple(rule.column for rule in self.rules_)

    def restrict(self, mask: Mask) -> Self:
        """An encoder that emits only the masked features, and needs only their columns."""
        ends = np.cumsum([len(rule.names) for rule in self.rules_])
        rules = [
            replace(r, names=tuple(compress(r.names, on)), levels=tuple(compress(r.levels, on)))
            for r, on in zip(self.rules_, np.split(np.asarray(mask), ends[:-1]), strict=True)
            if on.any()
        ]
        return self._fitted(rules, self.schema_, self.missing, self.dropped_)

    def to_dict(self) -> dict[str, Any]:
        """The fitted state as plain JSON values."""
        columns = [
            asdict(rule) | {"names": list(rule.names), "levels": list(rule.levels)}
            for rule in self.rules_
        ]
        state = {"missing": self.missing, "columns": columns, "dropped": dict(self.dropped_)}
        return state | {"schema": self.schema_.to_dict()}

    @classmethod
    def from_dict(cls, state: Mapping[str, Any]) -> Self:
        """The encoder that gave `state`."""
        state = state if "schema" in state else _upgraded(state)
        rules = [
            Rule(**rule | {"names": tuple(rule["names"]), "levels": tuple(rule["levels"])})
            for rule in state["columns"]
        ]
        schema = Schema.from_dict(state["schema"])
        return cls._fitted(rules, schema, state["missing"], state["dropped"])

    @classmethod
    def _fitted(
        cls, rules: list[Rule], schema: Schema, missing: Missing, dropped: Mapping[str, str]
    ) -> Self:
        schema = schema.restrict(rule.column for rule in rules)
        encoder = cls({rule.column: rule.kind for rule in rules}, missing, schema=schema)
        encoder.rules_, encoder.schema_, encoder.dropped_ = rules, schema, dict(dropped)
        return encoder


def _upgraded(state: Mapping[str, Any]) -> dict[str, Any]:
    """Add a schema to the state of an encoder of 0.1.0, which stored no decimal mark either."""
    rules = [dict(rule) for rule in state["columns"]]
    formats = {
        rule["column"]: {"kind": rule["kind"], "case_sensitive": rule.pop("directed")}
        for rule in rules
    }
    return {**state, "columns": rules, "schema": {"columns": formats, "separator": None}}
