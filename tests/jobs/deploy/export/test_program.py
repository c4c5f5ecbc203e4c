"""The C export's example program, on the files that users have."""

import subprocess
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import ids_fs
from tests.jobs.deploy.export.programs import (
    STRICT,
    build,
    classes_from_c,
    classes_from_onnx,
    feed,
    needs_compiler,
    session_of,
)

pytestmark = needs_compiler
ZEEK_NAMES = {
    "src_bytes": "orig_bytes",
    "dst_bytes": "resp_bytes",
    "src_pkts": "orig_pkts",
    "dst_ip_bytes": "resp_ip_bytes",
}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A detector on TON_IoT's names for Zeek's columns."""
    demo, folder = ids_fs.make_demo(rows=800), tmp_path_factory.mktemp("export")
    flows = demo[["proto", "conn_state", "duration", *ZEEK_NAMES]]
    detector = ids_fs.Detector("all", classifier="decision_tree").fit(flows, demo["type"])
    ids_fs.export(detector, "c", folder)
    header, *rows = flows.to_csv(sep="\t", index=False).splitlines()
    return SimpleNamespace(
        detector=detector,
        command=[build(folder, "-fsanitize=address,undefined", "-fno-sanitize-recover=all")],
        folder=folder,
        flows=flows,
        header=header,
        rows=rows,
        classes=detector.predict(flows).tolist(),
    )


def zeek_log(flows):
    table = (
        flows.rename(columns=ZEEK_NAMES)
        .assign(note='"open')
        .to_csv(sep="\t", na_rep="-", quoting=3)
    )
    header, _, rows = table.partition("\n")
    return f"#separator \\x09\n#path\tconn\n#fields\tts{header}\n#types\ttime\n{rows}#close\t2026\n"


def test_a_zeek_log_is_read_by_its_own_names_across_a_rotation(made):
    flows = made.flows.assign(src_bytes=made.flows["src_bytes"].mask(made.flows.index % 5 == 0))
    log = zeek_log(flows[:400]) + zeek_log(flows[400:].iloc[:, ::-1])
    assert feed(made.command, log) == (0, made.detector.predict(flows).tolist(), "")


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_a_spreadsheets_file_is_read(made, ending):
    header = made.header.upper().replace("_", " ")
    text = "\ufeff" + ending.join([header, *made.rows[:50], "", *made.rows[50:]])
    assert feed(made.command, text) == (0, made.classes, "")


def test_joined_files_are_each_read_under_their_own_header(made):
    swapped = made.flows.iloc[:, [1, 0, 2, 4, 3, 6, 5]]
    parts = made.flows[:200], made.flows[200:400], swapped[400:600], swapped[600:].assign(more=1)
    text = "".join(part.to_csv(sep="\t", index=False) for part in parts)
    assert feed(made.command, text) == (0, made.classes, "")
    status, classes, errors = feed(made.command, text + "proto\tduration\ntcp\t1\n")
    assert (status, classes) == (2, made.classes)
    assert "Line 805: the header lacks the column conn_state" in errors


def test_a_column_may_hold_its_own_name(tmp_path):
    flows = pd.DataFrame({"service": ["service", "dns"] * 20})
    labels = ["normal", "attack"] * 20
    detector = ids_fs.Detector("all", classifier="decision_tree").fit(flows, labels)
    ids_fs.export(detector, "c", tmp_path)
    assert classes_from_c([build(tmp_path)], flows.assign(size=7)) == labels


def test_a_zero_byte_does_not_cut_the_last_line_short(made):
    assert feed(made.command, f"{made.header}\r\n{made.rows[0]}\x00999")[:2] == (1, ["?"])


def test_scores_are_those_of_the_detector(made):
    _, lines, _ = feed([*made.command, "--scores"], "\n".join([made.header, *made.rows]))
    scores = np.array([line.split("\t")[1:] for line in lines], float)
    assert scores == pytest.approx(made.detector.classify(made.flows).iloc[:, 1:].to_numpy())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda row: row + b" bytes", "cannot read dst_ip_bytes"),
        (lambda row: b"\xe9" + row, "cannot read proto"),
        (lambda row: row + b"\textra", "header's 7 fields"),
        (lambda row: row.rpartition(b"\t")[0], "header's 7 fields"),
        (lambda row: b'"' + row, "header's 7 fields"),
        (lambda row: row + b"\t" * 5000, "header's 7 fields"),
        (lambda row: row + b"\0", "not text"),
        (lambda row: b"\0" * 3_000_000 + row, "not text"),
        (lambda row: row + b"0" * 3_000_000, "too long"),
    ],
)
def test_a_bad_line_gets_no_class_and_the_next_one_does(made, change, message):
    lines = [made.header.encode(), change(made.rows[0].encode()), made.rows[1].encode()]
    status, classes, errors = feed(made.command, b"\n".join(lines))
    assert (status, classes) == (1, ["?", made.classes[1]])
    assert errors.startswith("Line 2: ")
    assert message in errors


def test_a_missing_column_is_named(made):
    text = made.flows.drop(columns="duration").to_csv(sep="\t")
    status, classes, errors = feed(made.command, text)
    assert (status, classes) == (2, [])
    assert "lacks the column duration" in errors


def test_a_piped_flow_is_answered_before_the_next_arrives(made):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(made.command, text=True, **pipes) as process:
        print(made.header, made.rows[0], sep="\n", file=process.stdin, flush=True)
        assert process.stdout.readline() == f"{made.classes[0]}\n"


def test_the_detector_calls_nothing_that_allocates(made, tmp_path):
    subprocess.run(["cc", "-c", made.folder / "detector.c"], cwd=tmp_path, check=True)
    symbols = subprocess.check_output(["nm", "-u", tmp_path / "detector.o"], text=True)
    assert "strtod" in symbols
    assert not any(word in symbols for word in ("alloc", "dup", "print", "qsort"))


def test_names_stay_data(tmp_path):
    hostile = ['"); exit(3); /* */ ??/', "%s%n {{ 7*7 }} \\", "Été <b>|x", "predicted", "_1"]
    random = np.random.default_rng(0)
    kinds = random.integers(0, 5, 300)
    flows = pd.DataFrame({name: kinds + random.integers(0, 2, 300) for name in hostile})
    flows[hostile[0]] = np.array(hostile)[kinds]
    labels = np.array(hostile)[kinds]
    detector = ids_fs.Detector("all", classifier="decision_tree", keep=hostile).fit(flows, labels)
    assert detector.required_columns_ == tuple(hostile)
    page = ids_fs.export(detector, "c", tmp_path).page
    ids_fs.export(detector, "onnx", tmp_path)
    assert classes_from_c([build(tmp_path, *STRICT)], flows) == list(labels)
    assert classes_from_onnx(session_of(tmp_path), flows) == list(labels)
    assert r"Été \<b\>\|x" in page.read_text()


def test_a_repeated_name_is_its_second_column(tmp_path):
    flows = pd.DataFrame([[1, 1], [1, 2], [2, 1], [2, 2]] * 10, columns=["size", "size.1"])
    labels = np.where(flows["size.1"] == 1, "normal", "attack")
    ids_fs.export(
        ids_fs.Detector("all", classifier="decision_tree").fit(flows, labels), "c", tmp_path
    )
    assert classes_from_c([build(tmp_path)], flows.set_axis([" Size"] * 2, axis=1)) == list(labels)
