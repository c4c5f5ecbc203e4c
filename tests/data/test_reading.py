import bz2
import csv
import gzip
import io
import json
import lzma
import tarfile
import tracemalloc
import zipfile
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ids_fs.config import DataOptions
from ids_fs.data import cells
from ids_fs.data.loading import load_dataset, load_labelled
from ids_fs.data.reading import files, limits
from ids_fs.data.reading.parsing import delimited, json_lines
from ids_fs.data.schema.formats import ColumnFormat
from ids_fs.data.schema.schema import Schema
from ids_fs.errors import InputError
from tests.data.later_flows import read_flows

BYTES = Schema({"bytes": ColumnFormat()})


def text(frame, **options):
    return frame.to_csv(**{"index": False} | options)


def zipped(frame):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("export/flows.csv", text(frame))
        archive.writestr("README.txt", "About these flows")
        archive.writestr("__MACOSX/export/._flows.csv", b"\0\5")
    return content.getvalue()


def tarred(frame):
    content, data = io.BytesIO(), text(frame).encode()
    with tarfile.open(fileobj=content, mode="w:xz") as archive:
        member = tarfile.TarInfo("flows.csv")
        member.size = len(data)
        archive.addfile(member, io.BytesIO(data))
    return content.getvalue()


def zeek(frame):
    rows = [*text(frame, sep="\t").splitlines()]
    rows = ["   ".join(row.rsplit("\t", 1)) for row in rows]
    return "#separator \\x09\n#path\tconn\n#fields\t" + "\n".join(rows) + "\n#close\t2024\n"


def arff(frame):
    names = "".join(f"@attribute '{name}' string\n" for name in frame)
    return f"% flows\n@relation flows\n{names}@data\n{text(frame, header=False)}"


def workbook(frame):
    content = io.BytesIO()
    with pd.ExcelWriter(content) as book:
        pd.DataFrame({"About": ["Synthetic flows"]}).to_excel(book, sheet_name="Notes", index=False)
        frame.to_excel(book, sheet_name="Flows", index=False, startrow=2)
    return content.getvalue()


def thousands(frame, mark):
    return frame.assign(bytes=[f"{size:,}".replace(",", mark) for size in frame["bytes"]])


def commas(numbers):
    return [str(number).replace(".", ",") for number in numbers]


def mixed_case(column):
    return column.where(np.arange(len(column)) % 5 > 0, " " + column.str.upper() + " ")


FORMS = {
    "tsv": lambda f: text(f, sep="\t"),
    "bars": lambda f: text(f, sep="|"),
    "decimal commas": lambda f: text(f, sep=";", decimal=","),
    "quoted decimal commas": lambda f: text(f, decimal=","),
    "thousands points": lambda f: text(thousands(f, "."), sep=";", decimal=","),
    "thousands commas": lambda f: text(thousands(f, ",")),
    "thousands spaces": lambda f: text(thousands(f, "\N{NO-BREAK SPACE}")),
    "all quoted": lambda f: text(f, quoting=csv.QUOTE_ALL),
    "bom and crlf": lambda f: text(f, lineterminator="\r\n").encode("utf-8-sig"),
    "cr": lambda f: text(f, lineterminator="\r"),
    "cp1252": lambda f: text(f).encode("cp1252"),
    "utf-16": lambda f: text(f, sep="\t").encode("utf-16"),
    "lost dash": lambda f: text(f).replace("\N{EN DASH}", "\ufffd"),
    "decomposed accent": lambda f: text(f).replace("é", "e\u0301", 3),
    "title": lambda f: "Flows, exported on Monday\n\n" + text(f),
    "padded title": lambda f: "Export,2024,,,\n,,,,\n" + text(f),
    "title in every column": lambda f: "Flows of site A, floor 2, east, 12 May, final\n" + text(f),
    "title with numbers": lambda f: "Exported,2024-05-01,12,,\n" + text(f),
    "headings over the header": lambda f: "Who,Flow,Flow,Flow,Truth\n" + text(f),
    "empty rows": lambda f: text(f[:50]) + "\n,,,,\n  \n" + text(f[50:], header=False) + ",,,,\n",
    "repeated header": lambda f: text(f[:50]) + "\ufeff" + text(f[50:]),
    "trailing separator": lambda f: text(f).replace("\n", ",\n"),
    "trailing separator under the header": lambda f: (
        text(f[:0]) + text(f, header=False).replace("\n", ",\n")
    ),
    "no last newline": lambda f: text(f).rstrip(),
    "spaces": lambda f: text(f).replace(",", " , "),
    "upper case": lambda f: text(f).upper(),
    "mixed case": lambda f: text(f.assign(proto=mixed_case(f.proto), Label=mixed_case(f.Label))),
    "hex": lambda f: text(f.assign(bytes=[hex(n) if n % 2 else f"{n}.0" for n in f["bytes"]])),
    "row numbers": lambda f: f.to_csv(),
    "repeated column": lambda f: text(pd.concat([f, f["bytes"]], axis=1)),
    "column order": lambda f: text(f[f.columns[::-1]]),
    "parquet": lambda f: f.astype({"proto": "category"}).to_parquet(),
    "json lines": lambda f: f.to_json(orient="records", lines=True),
    "zeek": zeek,
    "arff": arff,
    "xlsx": workbook,
    "xlsx with decimal commas in text": lambda f: workbook(
        thousands(f, ".").assign(duration=[*f.duration[:99], *commas(f.duration[99:])])
    ),
    "row of totals": lambda f: text(f) + "Total,17,4000,,\n",
    "full width": lambda f: text(f).replace("1", "\uff11", 50).replace("Benign", "\uff22enign", 2),
    "units under the header": lambda f: text(f[:0]) + ",s,B,,class\n" + text(f, header=False),
    "header among the rows": lambda f: text(f[:150], header=False) + text(f[150:]),
    "nfdump's trailer": lambda f: (
        text(f) + "Summary\nflows,bytes,packets,avg_bps,avg_pps\n1,2,3,4,5\n"
    ),
    "gz": lambda f: gzip.compress(text(f).encode()),
    "xz": lambda f: lzma.compress(text(f).encode()),
    "bz2": lambda f: bz2.compress(text(f).encode()),
    "zip": zipped,
    "tar.xz": tarred,
}


def assert_holds(dataset, flows):
    features = dataset.X.rename(columns=str.lower)
    assert sorted(features) == ["bytes", "duration", "proto"]
    assert features["bytes"].tolist() == flows["bytes"].tolist()
    assert features["duration"].tolist() == flows["duration"].tolist()
    assert features["proto"].str.lower().tolist() == flows["proto"].tolist()
    assert [name.lower() for name in dataset.summary.classes] == ["benign", "déni", "web - xss"]
    assert dataset.codes.tolist() == pd.factorize(flows["Label"], sort=True)[0].tolist()
    assert dataset.summary.digest == load_dataset(flows).summary.digest


@pytest.mark.parametrize("form", FORMS)
def test_a_file_reads_the_same_however_it_was_saved(form, flows, save):
    assert_holds(load_dataset(save(FORMS[form](flows))), flows)


@pytest.mark.parametrize("dtype", [str, object, "category"])
def test_a_dataframe_of_any_types_reads_the_same_and_is_left_alone(dtype, flows):
    frame = flows.astype(dtype).set_axis(np.arange(len(flows))[::-1] * 2)
    before = frame.copy()
    assert_holds(load_dataset(frame), flows)
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize("pattern", ["", "*.csv*"])
def test_the_files_of_a_folder_may_differ_in_header_spelling_and_order(pattern, flows, save):
    save(text(flows[:70]), "days/1.csv")
    other = flows[70:].rename(columns={"Src IP": "src_ip", "Label": " label"}).iloc[:, ::-1]
    save(gzip.compress(text(other, sep=";").encode()), "days/2.csv.gz")
    folder = save("Not flows", "days/README.txt").parent
    assert_holds(load_dataset(folder / pattern), flows)


def test_a_column_that_one_file_lacks_is_dropped_with_that_reason(flows, save):
    save(text(flows[:70].assign(ttl=np.arange(70) % 3)), "days/1.csv")
    summary = load_dataset(save(text(flows[70:]), "days/2.csv").parent).summary
    assert summary.dropped["ttl"] == "missing from 2.csv"


def test_files_of_different_layouts_are_refused(flows, save):
    save(text(flows), "days/1.csv")
    with pytest.raises(InputError, match="do not have the same columns"):
        load_dataset(save("a,b,Label\n1,2,x\n", "days/2.csv").parent)


@pytest.mark.parametrize("word", ["攻击", "Атака", "Suçrîrä", "µs"])
def test_valid_utf8_is_never_taken_for_another_encoding(word, flows, save):
    path = save(text(flows.replace("Déni", word)))
    assert word in load_dataset(path).summary.classes


@pytest.mark.parametrize("blank", ["-", "?", "", "NaN", "Infinity", "-inf", "n/a", "None", "1e999"])
def test_placeholders_in_a_numeric_column_are_missing(blank, flows, save):
    flows["bytes"] = [blank, *flows["bytes"][1:]]
    dataset = load_dataset(save(text(flows)))
    assert dataset.X["bytes"].isna().tolist() == [True] + [False] * (len(flows) - 1)
    assert not dataset.summary.notes


def test_stray_text_leaves_a_column_numeric_and_is_counted(flows):
    flows["bytes"] = ["oops", "about 7", *flows["bytes"][2:]]
    summary = load_dataset(flows).summary
    assert summary.kinds["bytes"] == "numeric"
    assert any("2 cell(s) of 'bytes'" in note for note in summary.notes)


def test_two_spellings_of_zero_cannot_leak_the_label(flows):
    flows["proto"] = np.where(flows["Label"] == "Benign", "0", "0.0")
    flows.loc[::9, "proto"] = "MQTT"
    assert set(load_dataset(flows).X["proto"]) == {"0", "MQTT"}


@settings(max_examples=40)
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=8))
def test_numbers_survive_being_written_among_text(numbers):
    column = pd.Series([*(f" {number!r}" for number in numbers), "word"])
    for form in (column, cells.clean(*cells.distinct(column))):
        np.testing.assert_array_equal(cells.as_numbers(form), [*numbers, np.nan])


def test_a_comma_that_may_mark_decimals_or_thousands_is_refused(save):
    with pytest.raises(InputError, match="decimals or thousands"):
        load_dataset(save("size\tlabel\n1,234\ta\n5,678\tb\n"))


def test_a_repeated_name_with_other_values_is_a_column_of_its_own(flows, save):
    path = save(text(pd.concat([flows, flows["bytes"] * 2], axis=1)))
    assert list(load_dataset(path).X) == ["duration", "bytes", "proto", "bytes.1"]


def test_a_column_may_be_named_with_a_number(flows, save):
    assert "95" in load_dataset(save(text(flows.rename(columns={"bytes": "95"})))).X


def test_all_features_may_be_named_with_numbers(flows, save):
    summary = load_dataset(save(text(flows, header=[10, 20, 35, 41, "class"]))).summary
    assert (summary.rows, list(summary.kinds)) == (200, ["20", "35", "41"])


def test_percentages_are_numbers(flows):
    X = load_dataset(flows.assign(loss=["12.5%", "3 %"] * 100)).X
    np.testing.assert_allclose(X["loss"], [0.125, 0.03] * 100)


def test_a_dataframe_may_hold_any_pandas_type(flows):
    frame = flows.assign(
        bins=pd.cut(flows["bytes"], 3),
        wait=pd.to_timedelta(flows["bytes"], unit="s"),
        count=flows["bytes"].astype("Int64").mask(flows["proto"] == "udp"),
        options=[[1, 2], []] * 100,
    )
    X = load_dataset(frame, keep="bins").X
    assert (X["bins"].nunique(), X["options"].isna().sum()) == (3, 100)
    assert X["wait"].tolist() == flows["bytes"].tolist()
    assert X["count"].isna().tolist() == (flows["proto"] == "udp").tolist()


def test_a_file_with_no_header_keeps_its_first_row(flows, save):
    dataset = load_dataset(save(text(flows, header=False)), target="column_5")
    assert dataset.X["column_3"].tolist() == flows["bytes"].tolist()


@pytest.mark.parametrize("cell", ["-", "0x1f", "oops"])
@pytest.mark.parametrize("header", [True, False])
def test_a_first_row_without_plain_numbers_is_still_a_row(cell, header, flows, save):
    flows = flows.astype(object)
    flows.loc[0, ["duration", "bytes"]] = cell
    assert load_dataset(save(text(flows, header=header))).summary.rows == 200


@pytest.mark.parametrize("cut", [3, 15])
def test_a_last_row_cut_short_is_left_out_and_counted(cut, flows, save):
    flows.loc[199, "Label"] = "Benign"
    summary = load_dataset(save(text(flows)[:-cut])).summary
    assert (summary.rows, len(summary.classes)) == (199, 3)
    assert "left out 1 row(s) cut short" in summary.notes[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda f: "", "is empty"),
        (lambda f: "\n \n", "is empty"),
        (lambda f: text(f[:0]), "has no rows"),
        (lambda f: text(f[:0]) + "-,-,-,-,-\n,,,,\n", "has no rows with values"),
        (lambda f: "one\ntwo\nthree\n", "not a table"),
        (lambda f: bytes(range(256)) * 4, "neither Parquet nor text"),
        (lambda f: text(f).encode("utf-16-le"), "byte-order mark"),
        (lambda f: gzip.compress(text(f).encode())[:-200], "cut short"),
        (lambda f: lzma.compress(text(f).encode())[:-200], "cut short"),
        (lambda f: zipped(f)[:-200], "cut short"),
        (lambda f: f.to_parquet()[:-200], "cut short"),
        (lambda f: text(f).replace(",udp", ',"udp', 1), "stray quote"),
        (lambda f: "a,b,c,d,e\n" + text(f, header=list("vwxqz")), "Two lines"),
        (lambda f: text(f).replace("\n", "\nwho,long,much,how,class\n", 1), "Two lines"),
        (lambda f: workbook(f)[:-200], "cut short"),
        (lambda f: text(f).replace("proto,", "", 1), "names 4 columns"),
    ],
)
def test_an_unreadable_file_is_refused_with_the_cause(content, message, flows, save):
    with pytest.raises(InputError, match=message):
        load_dataset(save(content(flows)))


@pytest.mark.parametrize("form", ["gz", "zip", "parquet", "tsv"])
@pytest.mark.parametrize(
    ("limit", "value"),
    [("MOST_COLUMNS", 4), ("MOST_ROWS", 150), ("MOST_CELLS", 900), ("MOST_BYTES", 5000)],
)
def test_input_past_a_limit_is_refused(form, limit, value, flows, save, monkeypatch):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match="limit"):
        load_dataset(save(FORMS[form](flows)))


def test_a_mistyped_dataset_is_refused_with_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'ton_iot'"):
        load_dataset("toniot")


def test_flows_to_score_keep_every_row_in_order(flows, save):
    flows.loc[5, "Label"] = None
    assert BYTES.read(read_flows(save(text(flows)), BYTES))["bytes"].tolist() == [*flows["bytes"]]
    sizes = BYTES.read(read_flows(save("bytes\n3\n-\n1\n"), BYTES))["bytes"]
    np.testing.assert_array_equal(sizes, [3, np.nan, 1])


def test_a_broken_row_among_flows_to_score_is_refused(flows, save):
    with pytest.raises(InputError, match="do not have 5 cells"):
        read_flows(save(text(flows) + "10.0.0.7,3\n"), BYTES)


def test_a_row_past_the_limit_is_refused_with_its_cause(tmp_path):
    file = tmp_path / "long.csv"
    file.write_text("bytes,b,label\n" + "1,x,p\n" * 200 + f'2,"{"y" * 9_000_000}",q\n3,z,q\n')
    with pytest.raises(InputError, match="a row of over 4 MB"):
        read_flows(file, BYTES)


@pytest.mark.parametrize(
    ("row", "message"), [(b"1,a\n", "limit is 1,000 rows"), (b"1," + b"a" * 998 + b"\n", "GiB")]
)
def test_unpacking_stops_at_a_limit_without_holding_the_file(row, message, save, monkeypatch):
    for name, value in (("_CHUNK", 2**14), ("_LARGE", 0), ("_MOST_HELD", 2**16)):
        monkeypatch.setattr(files, name, value)
    monkeypatch.setattr(limits, "MOST_ROWS", 1000)
    monkeypatch.setattr(limits, "MOST_BYTES", 2**21)
    path = save(gzip.compress(row * (2**23 // len(row)), 1))
    tracemalloc.start()
    with pytest.raises(InputError, match=message):
        list(files.contents(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**20


def test_a_file_that_was_measured_first_is_read_whole(flows, save, monkeypatch):
    monkeypatch.setattr(files, "_CHUNK", 500)
    monkeypatch.setattr(files, "_MOST_HELD", 2000)
    assert_holds(load_dataset(save(FORMS["gz"](flows))), flows)


def test_json_is_refused_at_its_first_piece_with_too_many_keys(save, monkeypatch):
    monkeypatch.setattr(json_lines, "_JSON_BYTES", 500)
    monkeypatch.setattr(limits, "MOST_COLUMNS", 10)
    lines = "".join(f'{{"key{number}": 1, "label": "a"}}\n' for number in range(3000))
    with pytest.raises(InputError, match=r"has \d\d columns, and the limit is 10"):
        load_dataset(save(lines))


def test_json_reads_the_same_in_pieces(flows, save, monkeypatch):
    flows["tcp"] = [None] * 150 + [{"window": size} for size in range(50)]
    flows["seen"] = ["2024-01-01"] * 150 + ["never"] * 50
    path = save(flows.to_json(orient="records", lines=True))
    whole = load_dataset(path)
    monkeypatch.setattr(json_lines, "_JSON_BYTES", 500)
    pieces = load_dataset(path)
    pd.testing.assert_frame_equal(pieces.X, whole.X, check_like=True)
    assert pieces.summary.dropped == whole.summary.dropped


def test_a_file_with_decimal_commas_is_parsed_once(flows, save, monkeypatch):
    read_csv = Mock(wraps=delimited.csv.read_csv)
    monkeypatch.setattr(delimited.csv, "read_csv", read_csv)
    load_dataset(save(FORMS["thousands points"](flows)))
    assert read_csv.call_count == 1


@pytest.mark.parametrize("content", ["", "#fields\tts\tbytes\tLabel\n#types\ta\tb\tc\n#close\t1\n"])
def test_a_log_without_flows_adds_none_to_a_folder(content, flows, save):
    save(content, "days/1.log")
    assert_holds(load_dataset(save(zeek(flows), "days/2.log").parent), flows)


def test_a_log_without_flows_has_none_to_score(save):
    path = save("#fields\tts\tbytes\tLabel\n#types\ta\tb\tc\n#close\t1\n")
    assert len(read_flows(path, BYTES)) == 0
    with pytest.raises(InputError, match="no flows"):
        load_dataset(path)


def test_whole_numbers_show_their_thousands_without_any_comma(save):
    path = save("size;count;label\n2.500;1.000;a\n1.250.000;7;b\n12;3;a\n")
    assert load_dataset(path).X.to_numpy().tolist() == [[2500, 1000], [1_250_000, 7], [12, 3]]


def test_a_column_may_hold_its_own_name(flows, save):
    dataset = load_dataset(save(flows.replace("udp", "proto").to_csv(index=False)))
    assert (dataset.summary.target, dataset.summary.rows) == ("Label", 200)


@pytest.mark.parametrize("units", [",seconds,octets,name,name", "Nominal,Float,Integer,Nominal,"])
def test_a_line_of_types_in_words_is_no_flow(units, flows, save):
    path = save(flows.to_csv(index=False).replace("\n", f"\n{units}\n", 1))
    assert load_dataset(path).positions.tolist() == list(range(200))


@pytest.mark.parametrize("indent", [0, 2])
def test_a_json_array_is_refused_as_such(indent, flows, save):
    with pytest.raises(InputError, match="JSON array"):
        load_dataset(save(flows.to_json(orient="records", indent=indent), "flows.json"))


@pytest.mark.parametrize("lines", [True, False])
@pytest.mark.parametrize("above", ["# exported today\n", "```json\r\n", "// a\n\n// b, c\n"])
def test_json_under_a_comment_is_refused_as_such(above, lines, flows, save):
    with pytest.raises(InputError, match="JSON under a comment"):
        load_dataset(save(above + flows.to_json(orient="records", lines=lines), "flows.json"))


@pytest.mark.parametrize("piece_bytes", [500, 2**20])
def test_a_json_key_of_two_types_is_refused_as_such(piece_bytes, save, monkeypatch):
    monkeypatch.setattr(json_lines, "_JSON_BYTES", piece_bytes)
    lines = [{"flow": {"age": age}, "label": "a" * 600} for age in (1, 2, "n/a")]
    with pytest.raises(InputError, match=r"'flow\.age' of flows\.csv has values of several types"):
        load_dataset(save("\n".join(map(json.dumps, lines))))


@pytest.mark.parametrize("ending", ["", "\n", "\r\n"])
def test_a_file_that_is_cut_short_is_parsed_once(ending, flows, save, monkeypatch):
    read_csv = Mock(wraps=delimited.csv.read_csv)
    monkeypatch.setattr(delimited.csv, "read_csv", read_csv)
    save(text(flows[:100]) + "10.0.0.7,3" + ending, "days/1.csv")
    dataset = load_dataset(save(text(flows[100:]), "days/2.csv").parent)
    assert dataset.positions.tolist() == [*range(100), *range(101, 201)]
    assert read_csv.call_count == 2


LATER_PARTS = {
    "one more column": (lambda f: text(f[:1].assign(ttl=64)), "header of flows.csv changes"),
    "one column less": (lambda f: text(f[:1].drop(columns="proto")), "header of flows.csv changes"),
    "another separator": (lambda f: text(f[:1], sep=";"), "header of flows.csv changes"),
    "no header": (lambda f: text(f.assign(ttl=64), header=False), "4 line.* 5 cells, but 6"),
    "other names": (lambda f: text(f.iloc[:, :4], header=list("abcd")), "4 line.* 5 cells, but 4"),
}


@pytest.mark.parametrize("part", LATER_PARTS)
def test_a_small_joined_part_of_another_width_is_not_dropped(part, flows, save):
    write, message = LATER_PARTS[part]
    with pytest.raises(InputError, match=message):
        load_dataset(save(text(flows) + write(flows[:4])))


def test_notes_under_a_table_and_scattered_broken_rows_are_left_out(flows, save):
    lines = text(flows).splitlines()
    lines[10:60:10] = ["10.0.0.7,3"] * 5
    notes = ["Exported on Monday", "Site 2", "Filter: none", "End of report"]
    assert load_dataset(save("\n".join([*lines, *notes, ""]))).summary.rows == 195


def test_flows_with_labels_apart_keep_a_row_that_looks_like_the_header():
    flows = pd.DataFrame({"service": ["service", "dns"] * 20, "proto": ["proto", "udp"] * 20})
    dataset = load_labelled(flows, np.arange(40) % 2, ["normal", "attack"], DataOptions())
    assert dataset.X["service"].tolist() == flows["service"].tolist()
