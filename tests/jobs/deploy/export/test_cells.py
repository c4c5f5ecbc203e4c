"""Both exports read each cell as the detector does, or say that they cannot."""

import ctypes
import math

import numpy as np
import onnxruntime
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier

from ids_fs import Detector, FlowEncoder
from ids_fs.data.cells import BLANKS
from ids_fs.data.schema.formats import ColumnFormat
from ids_fs.data.schema.schema import Schema
from ids_fs.detector.decision.rule import Decision
from ids_fs.jobs.deploy.export.c_source import c_files
from ids_fs.jobs.deploy.export.columns import input_columns
from ids_fs.jobs.deploy.export.onnx_encoding import add_encoder
from ids_fs.jobs.deploy.export.onnx_graph import Graph
from ids_fs.jobs.deploy.export.trees import ensemble_of
from ids_fs.rendering.files import write_files
from tests.jobs.deploy.export.programs import STRICT, build, needs_compiler

NUMERIC = {
    "point": (ColumnFormat(blanks=("unset",)), ["1", "2"]),
    "comma": (ColumnFormat(decimal=","), ["1", "2"]),
    "hex": (ColumnFormat(base=16), ["1", "ff"]),
    "bit": (ColumnFormat(flag=True), ["true", "false"]),
}
TEXT = {
    "word": (ColumnFormat("category"), ["tcp", "A b", "x-k", "Été", "日本", "1,2,3", "i", "-"]),
    "code": (ColumnFormat("category"), ["0", "1", "16", "1.5", "1000", "-2", "0.01", "x"]),
    "flag": (ColumnFormat("category", flag=True), ["T", "F", "-"]),
    "history": (ColumnFormat("category", case_sensitive=True), ["ShA", "Sha", "D", "d", "^dD", ""]),
    "frame": (ColumnFormat("category", base=16), ["0a", "10", "ff", "x"]),
    "query": (ColumnFormat("presence"), ["a.example", "-"]),
}
USUAL = [
    *(cell for _, cells in (NUMERIC | TEXT).values() for cell in cells),
    *(
        "TCP",
        " tcp ",
        "a   B",
        "ÉTÉ",
        "naïve",
        "中文",
        "X\u2013\u212a",
        "tcp\xa0",
        "\ufefftcp",
        "İ",
    ),
    *("1.0", "01", "+1", "1e3", "0X10", "16.", ".01", "-0", "-2.00", "1.5E0", "0.1", "1e30"),
    *("TRUE", "False", "yes", "N", "t", "None", "UNSET", "S<hA", "<D", "SHA", "NaN", "Inf"),
    *("12345678901234567890", "0.12345678901234567", "10.0.0.1", "x" * 2000, *BLANKS),
]
PARTS = [
    *("0", "1", "5", "00", "000", "500", "16", ".", ",", " ", "'", "-", "+", "e", "E", "%", " k"),
    *(" M", "0x", "f", "t", "d", "D", "<", "\xa0", "\u2212", "\u2019", "\x0b", "e999", "\u0301"),
]
ODD = st.lists(st.sampled_from(PARTS), max_size=5).map("".join)
PADDING = st.sampled_from(["", "", " ", "\x01", "\u3000"])
PADDED = st.tuples(PADDING, st.sampled_from(USUAL), PADDING).map("".join)
ANY = st.text(st.characters(codec="utf-8", min_codepoint=1), max_size=4)
BATCHES = st.lists(ODD | ODD | PADDED | ANY, min_size=40, max_size=40)
SPELLED = [
    "FF ",
    "1,5",
    "1,000",
    "1.000",
    "1 000",
    "1.000,0",
    "1,000.0",
    "1 k",
    "1%",
    "1 %",
    "-200%",
]
SPELLED += ["+1 k", "1e999", "1e-999", "0,0", "0 k", "E\u0301te\u0301", "0" * 900, "1,", "1. k"]
SPELLED += ["\uff10", "1\uff16", "\uff11\uff0e5", "\u2212\uff12", "\uff54cp", "\uff10x10"]


@pytest.fixture(scope="module")
def encoder():
    formats = {name: form for name, (form, _) in (NUMERIC | TEXT).items()}
    flows = pd.DataFrame({name: (cells * 9)[:16] for name, (_, cells) in (NUMERIC | TEXT).items()})
    return FlowEncoder(schema=Schema(formats), keep=formats).fit(flows)


@pytest.fixture(scope="module")
def read_in_c(encoder, tmp_path_factory):
    """Gives a cell's value, or None."""
    tree = DecisionTreeClassifier().fit(np.eye(len(encoder.columns_))[:2], [0, 1])
    detector = Detector().assemble(
        encoder, tree, ["a", "b"], Decision(None, np.array([True, False]))
    )
    folder = tmp_path_factory.mktemp("c")
    write_files(folder, c_files(detector, input_columns(encoder), ensemble_of(tree)))
    library = ctypes.CDLL(build(folder, "-shared", "-fPIC", *STRICT))

    def read(name, cell):
        value, place = ctypes.c_double(), encoder.required_columns_.index(name)
        return (
            None
            if library.detector_read(place, cell.encode(), ctypes.byref(value))
            else value.value
        )

    return read


@pytest.fixture(scope="module")
def read_in_onnx(encoder):
    """Gives the values of a text column's cells, with None for those that it cannot read."""
    sessions = {}
    for column in (column for column in input_columns(encoder) if column.name in TEXT):
        graph = Graph([column.name])
        features, unreadable = add_encoder(graph, [column])
        flat = graph.op("Reshape", features, [-1])
        outputs = [("features", flat, np.float32), ("unreadable", unreadable, bool)]
        model = graph.serialise({column.name: object}, outputs)
        sessions[column.name] = onnxruntime.InferenceSession(model)

    def read(name, cells):
        features, unreadable = sessions[name].run(None, {name: np.array(cells, object)[:, None]})
        values = values_of(name, features.reshape(len(cells), -1))
        return [
            None if refused else value for value, refused in zip(values, unreadable, strict=True)
        ]

    return read


def values_of(name, features):
    if name == "query":
        return features[:, 0].tolist()
    return np.where(features.any(axis=1), features.argmax(axis=1), -1).tolist()


def expected(encoder, name, cells):
    own = encoder.restrict(np.array(encoder.columns_) == name)
    return values_of(name, own.transform(pd.DataFrame({name: cells})))


def disagreements(cells, found, wanted):
    triples = zip(cells, found, wanted, strict=True)
    return [(cell, ours, theirs) for cell, ours, theirs in triples if ours not in (None, theirs)]


@needs_compiler
@settings(max_examples=25)
@given(BATCHES)
@example(USUAL + SPELLED)
def test_c_reads_the_same_numbers(read_in_c, cells):
    for name, (form, _) in NUMERIC.items():
        numbers, unreadable = form.numbers(name, pa.array(cells))
        found = [read_in_c(name, cell) for cell in cells]
        for cell, ours, theirs in zip(cells, found, numbers, strict=True):
            if ours is None:
                assert math.isnan(theirs) or len(cell) > 500, (name, cell)
            else:
                assert ours == theirs or (math.isnan(ours) and math.isnan(theirs)), (name, cell)
        refused = sum(
            ours is None and math.isnan(n) for ours, n in zip(found, numbers, strict=True)
        )
        assert refused == (unreadable.cells if unreadable else 0), name


@needs_compiler
@settings(max_examples=25)
@given(BATCHES)
@example(USUAL + SPELLED)
def test_neither_export_takes_a_text_for_another(encoder, read_in_c, read_in_onnx, cells):
    for name in TEXT:
        wanted = expected(encoder, name, cells)
        assert not disagreements(cells, [read_in_c(name, cell) for cell in cells], wanted), name
        assert not disagreements(cells, read_in_onnx(name, cells), wanted), name


@needs_compiler
@pytest.mark.parametrize("name", TEXT)
def test_usual_cells_are_all_read(read_in_c, read_in_onnx, name):
    assert [cell for cell in USUAL if read_in_c(name, cell) is None] == []
    cells = ["0A", "a", "10", "FF", "77", "x", "-", ""] if name == "frame" else USUAL
    assert None not in read_in_onnx(name, cells)


@pytest.mark.parametrize("cell", ["10", "0a", "16"])
def test_a_hexadecimal_category_is_read_alike_alone_and_among_others(encoder, cell):
    assert expected(encoder, "frame", [cell]) == expected(encoder, "frame", [cell, "new"])[:1]
