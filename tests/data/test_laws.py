"""The three laws of reading, over generated tables and over slices of the real files.

1. A flow's features are the same alone and among any other rows, or the input is refused.
2. Every way in gives the same features.
3. A folder equals its files joined, and no row loses its position.
"""

import json
import pickle
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

from ids_fs.data.demo import make_demo
from ids_fs.data.encoding import FlowEncoder
from ids_fs.data.loading import load_dataset
from ids_fs.data.reading import files, pieces
from ids_fs.data.single_flow import SingleFlowEncoder
from ids_fs.errors import InputError
from tests.data.later_flows import read_flows

ROWS = 120
SEEDS = range(8)
WORDS = {
    "auth": ["none", "psk", "", "eap"],
    "mostly_none": ["none"] * 12 + ["psk"],
    "history": ["SR", "Sr", "D", "d", "ShADadFf", "-"],
    "version": ["1.100", "1.5", "2", "draft", "beta", "rc"],
    "local": ["T", "F", "-"],
    "ack": ["true", "false"],
    "query": ["-", "none", "a.example.org", "0"],
}


def generated(seed):
    """Text cells that could each be read in several ways; the true numbers; and the separator."""
    rng = np.random.default_rng(seed)
    truth = pd.DataFrame(
        {
            "size": rng.integers(1, 4000, ROWS),
            "wait": rng.choice([0, 0.5, 1.234, 2.125, 17], ROWS),
            "mask": rng.choice([0x02, 0x12, 0x1B, 0x1E, 0xC2], ROWS),
        }
    )
    marks = str.maketrans(".,", ",." if seed % 2 else ".,")
    table = pd.DataFrame({name: rng.choice(words, ROWS) for name, words in WORDS.items()})
    table["size"] = [f"{size:,}".translate(marks) for size in truth["size"]]
    table["wait"] = [f"{wait:g}".translate(marks) for wait in truth["wait"]]
    table["mask"] = [f"{mask:02x}" for mask in truth["mask"]]
    table["gaps"] = rng.choice(["none", "n/a", *"123456789"], ROWS)
    table["label"] = rng.choice(["none", "NULL", "1.1", "1.10"], ROWS)
    return table[rng.permutation(table.columns)], truth, ";" if seed % 2 else ","


def stored_encoder(dataset):
    state = json.dumps(FlowEncoder.of(dataset).fit(dataset.X).to_dict())
    return FlowEncoder.from_dict(json.loads(state))


def from_file(encoder, path):
    return encoder.transform(read_flows(path, encoder.schema_))


def slices(seed, rows, count):
    rng = np.random.default_rng(seed)
    return [rng.choice(rows, size, replace=False) for size in np.resize([1, 1, 2, 3, 20], count)]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_generated_flow_has_the_same_features_in_any_company_and_by_any_way(seed, save):
    table, truth, separator = generated(seed)
    dataset = load_dataset(train := save(table.to_csv(index=False, sep=separator), "train.csv"))
    np.testing.assert_array_equal(dataset.X[list(truth)], truth)
    encoder = stored_encoder(dataset)
    expected = encoder.transform(dataset.X)
    for rows in slices(seed, ROWS, 10):
        part = table.iloc[rows]
        path = save(part.to_csv(index=False, sep=separator))
        ways = [
            from_file(encoder, path),
            from_file(encoder, save(part.to_json(orient="records", lines=True), "flows.json")),
            from_file(encoder, save(part.to_parquet(index=False), "flows.parquet")),
            encoder.transform(part),
            encoder.transform(part.astype("category")),
            encoder.transform(load_dataset(train, test=path).X[ROWS:]),
        ]
        for features in ways:
            np.testing.assert_array_equal(features, expected[rows])


@pytest.mark.parametrize("seed", SEEDS)
def test_flows_saved_with_the_other_decimal_mark_are_read_right_or_refused(seed, save):
    table, truth, separator = generated(seed)
    dataset = load_dataset(save(table.to_csv(index=False, sep=separator)))
    schema = dataset.schema.restrict(["size", "wait"])
    swapped = table[["size", "wait"]].map(lambda cell: cell.translate(str.maketrans(".,", ",.")))
    other, read = ",;".replace(separator, ""), 0
    for rows in slices(seed, ROWS, 10):
        with suppress(InputError):
            path = save(swapped.iloc[rows].to_csv(index=False, sep=other))
            found = pd.DataFrame(schema.read(read_flows(path, schema)))
            np.testing.assert_array_equal(found, truth[list(found)].iloc[rows])
            read += 1
    assert read >= 2
    with pytest.raises(InputError, match="decimal mark"):
        schema.read(swapped)


@pytest.mark.parametrize(("column", "cause"), [("size", "2.500"), ("mask", "hexadecimal")])
def test_numbers_that_pandas_has_misread_are_refused(column, cause, save):
    table = generated(1)[0]
    encoder = stored_encoder(load_dataset(save(table.to_csv(index=False, sep=";"))))
    part = table[table["mask"] == "12"]
    with pytest.raises(InputError, match=cause):
        encoder.transform(part.assign(**{column: pd.to_numeric(part[column])}))


def assert_same(one, other):
    pd.testing.assert_frame_equal(one.X, other.X, check_categorical=False)
    assert one.y.tolist() == other.y.tolist()
    assert one.positions.tolist() == other.positions.tolist()
    assert (one.summary.digest, one.schema) == (other.summary.digest, other.schema)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_generated_folder_equals_its_files_joined(seed, save):
    table, _, separator = generated(seed)
    table.loc[seed::17, "label"] = ""
    # Sorted by a column, each file shows only some of that column's values.
    table = table.sort_values(["mostly_none", "label", "wait", "history"][seed // 2])
    for number, rows in enumerate(np.split(np.arange(ROWS), [1, 3, 40, 110])):
        part = save(table.iloc[rows].to_csv(index=False, sep=separator), f"parts/{number}.csv")
    folder = load_dataset(part.parent)
    assert_same(folder, load_dataset(save(table.to_csv(index=False, sep=separator))))
    assert folder.y.tolist() == table["label"].iloc[folder.positions].tolist()


def zeek_log(flows):
    return "#path\tconn\n#fields\t" + flows.to_csv(sep="\t", index=False) + "#close\t1\n"


@pytest.mark.parametrize("added", [{}, {"ip_proto": 6}])
def test_joined_zeek_logs_are_each_read_under_their_own_header(added, flows, save):
    later = flows[195:].iloc[:, ::-1].assign(**added)
    joined = load_dataset(save(zeek_log(flows[:195]) + zeek_log(later), "joined.log"))
    whole = load_dataset(save(zeek_log(flows), "whole.log"))
    pd.testing.assert_frame_equal(joined.X, whole.X)
    assert (joined.y.tolist(), joined.positions.tolist()) == (whole.y.tolist(), [*range(200)])


CHANGES = {
    "reversed": lambda f: f.iloc[:, ::-1],
    "two swapped": lambda f: f[["Src IP", "bytes", "duration", "proto", "Label"]],
    "swapped and respelled": lambda f: f.iloc[:, [0, 2, 1, 3, 4]].rename(columns=str.upper),
    "one replaced": lambda f: f.rename(columns={"bytes": "packets"}),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize(("rows", "index"), [(2, False), (150, False), (150, True)])
def test_a_csv_whose_header_changes_is_refused(change, rows, index, flows, save, monkeypatch):
    schema, later = load_dataset(flows).schema, CHANGES[change](flows[rows:])
    parts = flows[:1], flows[1:rows], later
    path = save("".join(part.to_csv(index=index) for part in parts))
    told = f"header of .*flows.csv changes at the line '.*{', '.join(later.columns)}'"
    with pytest.raises(InputError, match=told):
        load_dataset(path)
    monkeypatch.setattr(pieces, "PIECE_BYTES", 2000)
    with pytest.raises(InputError, match=told):
        read_flows(path, schema)


def test_values_that_are_also_names_are_no_header(save):
    rows = "".join(
        f"{('dns', 'http')[n % 2]},{'TF'[n % 2]},F,x{n % 3},{'ab'[n % 2]}\n" for n in range(40)
    )
    assert len(load_dataset(save("service,dns,http,zone,label\n" + rows)).y) == 40


def test_each_file_of_a_folder_may_have_its_own_decimal_mark(save):
    save("size;wait;label\n2.500;0,5;a\n1;1,250;b\n", "parts/1.csv")
    save("size;wait;label\n2,500;0.5;a\n1;1.250;b\n", "parts/2.csv")
    folder = save('size,wait,label\n"2,500",2,a\n1,1.250,b\n', "parts/3.csv").parent
    X = load_dataset(folder).X
    assert (X["size"].tolist(), X["wait"].max(), X["wait"][5]) == ([2500, 1] * 3, 2, 1.25)


def test_json_files_that_omit_a_key_equal_their_lines_joined(save):
    lines = [{"size": n % 7, "label": "ab"[n % 2]} | {"rst": n % 3} for n in range(40)]
    parts = [[{"size": 3, "label": "a"}] * 5, lines]
    texts = ["".join(json.dumps(line) + "\n" for line in part) for part in parts]
    paths = [save(text, f"parts/{number}.json") for number, text in enumerate(texts)]
    assert_same(load_dataset(paths[0].parent), load_dataset(save("".join(texts))))


def test_a_row_keeps_its_position_past_rows_that_are_left_out(save):
    lines = [f"{place},{place % 5},{'ab'[place % 2]}" for place in range(100)]
    lines[3], lines[10], lines[11], lines[50] = "3,1,", "10,1", "11,1,a,extra", "-,-,-"
    lines[20] += "\n\n# A comment\nplace,size,label"
    dataset = load_dataset(save("\n".join(["place,size,label", *lines, ""])), keep="place")
    assert len(dataset.positions) == 96
    assert dataset.positions.tolist() == dataset.X["place"].tolist()


REAL = {
    "ton_iot/*": {},
    "nsl_kdd/KDDTrain+.txt*": {},
    "nsl_kdd/KDDTest*": {},
    "nsl_kdd/*20Percent.txt*": {},
    "nsl_kdd/*arff*": {},
    "kdd99/*": {},
    "unsw_nb15/*": {"target": "attack_cat"},
    "iot23/*": {"target": "detailed-label"},
    "cic_ids2017/*sample*": {},
    "cic_ids2017/raw*": {},
    "edge_iiotset/*": {},
}


@pytest.mark.parametrize("pattern", REAL)
def test_slices_of_a_real_file_obey_the_laws(pattern, real_data, save):
    rows = []
    for path in sorted(real_data.glob(pattern)):
        [(_, content)] = files.contents(path)
        lines = content.splitlines(keepends=True)
        start = next(i for i, line in enumerate(lines) if i and line[:1] not in b"#@%\r\n")
        head = b"".join(lines[:start]) if "kdd" not in pattern or "arff" in pattern else b""
        rows += [line for line in lines[start :: len(lines) // 300] if line[:1] != b"#"]
    whole = load_dataset(train := save(head + b"".join(rows), "whole.csv"), **REAL[pattern])
    encoder = stored_encoder(whole)
    expected = encoder.transform(whole.X)
    np.testing.assert_array_equal(from_file(encoder, train), expected)
    for chosen in slices(0, len(rows), 5):
        path = save(head + b"".join(rows[row] for row in chosen))
        np.testing.assert_array_equal(from_file(encoder, path), expected[chosen])
        if "arff" not in pattern and "iot23" not in pattern:
            frame = pd.read_csv(path, header=0 if head else None)
            np.testing.assert_allclose(encoder.transform(frame), expected[chosen], rtol=1e-6)
    for number, (start, end) in enumerate([(0, 1), (1, 40), (40, None)]):
        part = save(head + b"".join(rows[start:end]), f"parts/{number}.csv")
    assert_same(load_dataset(part.parent, **REAL[pattern]), whole)


def test_the_word_none_that_pandas_has_made_a_blank_is_refused(flows, save):
    path = save(flows.replace("udp", "None").to_csv(index=False))
    encoder = stored_encoder(load_dataset(path))
    for options in ({}, {"dtype": str}):
        with pytest.raises(InputError, match="keep_default_na"):
            encoder.transform(pd.read_csv(path, **options))
    as_written = pd.read_csv(path, keep_default_na=False)
    np.testing.assert_array_equal(encoder.transform(as_written), from_file(encoder, path))
    blank = from_file(encoder, save(flows.assign(proto="").to_csv(index=False), "blank.csv"))
    assert not blank[:, encoder.discrete_].any()
    quick, lost = SingleFlowEncoder(encoder), pd.read_csv(path).query("proto.isna()")[:1]
    quick.transform(lost.astype({"proto": "category"}))
    with pytest.raises(InputError, match="keep_default_na"):
        quick.transform(lost)


def test_hexadecimal_numbers_that_pandas_has_made_floats_are_refused(flows, save):
    dataset = load_dataset(flows.assign(mask=["1b", "12", "c2", "02"] * 50))
    path = save(flows.assign(mask=["12", ""] * 100).to_csv(index=False))
    with pytest.raises(InputError, match="hexadecimal"):
        stored_encoder(dataset).transform(pd.read_csv(path))


def test_a_folder_accounts_for_a_file_of_broken_rows_and_for_one_that_is_not_read(flows, save):
    text = flows.to_csv(index=False)
    save(text.splitlines()[0] + "\n10.0.0.7,3\n", "parts/1.csv")
    save(text, "parts/2.csv.1")
    dataset = load_dataset(save(text, "parts/2.csv").parent)
    assert dataset.positions.tolist() == list(range(1, 201))
    for told in ("1.csv: left out 1 row", "Did not read '2.csv.1'"):
        assert told in " ".join(dataset.summary.notes)


def test_counted_columns_are_known_by_their_numbers_in_any_order(flows):
    counted = flows.set_axis(range(5), axis="columns")
    backwards = counted.iloc[:, ::-1]
    dataset = load_dataset(backwards, target="column_5")
    assert_same(dataset, load_dataset(counted, target="column_5"))
    encoder = stored_encoder(dataset)
    np.testing.assert_array_equal(encoder.transform(backwards), encoder.transform(dataset.X))


@pytest.mark.parametrize("seed", SEEDS[:4])
def test_the_quick_way_for_one_flow_gives_the_encoders_features(seed, save):
    table, truth, separator = generated(seed)
    encoder = stored_encoder(load_dataset(save(table.to_csv(sep=separator, index=False))))
    numbers = table.assign(wait=truth["wait"].replace({0: np.nan, 17: np.inf, 0.5: 1e35}))
    numbers = numbers.assign(size=truth["size"], gaps=truth["size"] * 2**40 + 1, mask="1b")
    quick = SingleFlowEncoder(encoder)
    for flows in (table, numbers, numbers.convert_dtypes(), numbers.astype("category")):
        for row in [*range(12), *range(12)]:
            flow = flows.iloc[[row]]
            np.testing.assert_array_equal(quick.transform(flow), encoder.transform(flow))
    assert b"example.org" not in pickle.dumps(quick)


ODD_CELLS = [
    *(None, np.nan, pd.NA, "", "-", "None", "none", "12", "1b", "1,5", "1.5", "2.500", "5 B"),
    *(True, False, 0, 1, 12, 2**70, 1.0, 1.5, 12.0, np.inf, "T", "psk", "Sr"),
]
DTYPES = [None, object, "category", "string", "float32", "Int64", "Float64", "double[pyarrow]"]


def outcome(encoder, flow):
    try:
        return encoder.transform(flow).tolist()
    except InputError as error:
        return str(error)


@pytest.mark.parametrize("seed", SEEDS[:4])
def test_the_quick_way_for_one_flow_answers_and_refuses_as_the_encoder_does(seed, save):
    table, _, separator = generated(seed)
    table["auth"] = table["auth"].replace({"": "None", "none": "None"})
    whole = stored_encoder(load_dataset(save(table.to_csv(sep=separator, index=False))))
    rng, kinds = np.random.default_rng(seed), set()
    for other in whole.required_columns_:
        # With few columns and cells, the same cell comes again in another type and company.
        names = sorted({other, ("auth", "mask")[seed // 2]})
        encoder = whole.restrict(np.isin(whole.columns_, names))
        quick = SingleFlowEncoder(encoder)
        pool = [None, 12, *(ODD_CELLS[i] for i in rng.choice(len(ODD_CELLS), 3))]
        for _ in range(25):
            flow = pd.DataFrame({name: [pool[rng.integers(len(pool))]] for name in names})
            for name in names:
                if dtype := DTYPES[rng.integers(len(DTYPES))]:
                    with suppress(ValueError, TypeError, OverflowError):
                        flow[name] = flow[name].astype(dtype)
            expected = outcome(encoder, flow)
            assert outcome(quick, flow) == expected, flow.dtypes
            kinds.add(type(expected))
    assert kinds == {list, str}


def test_the_quick_way_for_one_flow_reads_new_free_text_as_the_encoder_does():
    encoder = FlowEncoder().fit(make_demo(rows=2000))
    encoder = encoder.restrict(np.isin(encoder.columns_, ["dns_query", "duration"]))
    assert [rule.kind for rule in encoder.rules_] == ["numeric", "presence"]
    quick = SingleFlowEncoder(encoder)
    for text in [*(cell for cell in ODD_CELLS if isinstance(cell, str)), "0", " ", "new.example"]:
        for dtype in (None, object, "category"):
            flow = pd.DataFrame({"dns_query": pd.Series([text], dtype=dtype), "duration": [1.5]})
            assert outcome(SingleFlowEncoder(encoder), flow) == outcome(encoder, flow)
            assert outcome(quick, flow) == outcome(encoder, flow)


def test_one_flow_may_be_blank_in_a_categorical_column_of_whole_numbers():
    flows = pd.DataFrame({"size": [1, 2, 3], "port": pd.Categorical([80, 443, None])})
    encoder = FlowEncoder().fit(flows)
    assert outcome(SingleFlowEncoder(encoder), flows[2:]) == outcome(encoder, flows[2:])
