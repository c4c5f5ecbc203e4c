"""A flow gets the same answer alone, in a file, in pieces and on standard input."""

import gzip
import json
import signal
import sys
from io import StringIO
from types import SimpleNamespace

import mlflow
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import ids_fs
from ids_fs.cli.main import main
from ids_fs.data.reading import arrivals, pieces
from ids_fs.jobs.deploy import live
from tests.commands import invoke, started
from tests.jobs.deploy.zeek_logs import FEATURES, as_csv, as_json, as_log, conn_flows

ANSWER = ["row", "predicted", "confidence", "attack_score"]


@pytest.fixture(scope="module")
def model(new_store, tmp_path_factory):
    log = tmp_path_factory.mktemp("zeek") / "conn.log"
    log.write_text(as_log(conn_flows(1500)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MLFLOW_TRACKING_URI", new_store())
        run = ids_fs.run(
            "fixed", features=FEATURES, data=log, classifier_params={"n_estimators": 7}, jobs=1
        )
        flows, detector = conn_flows(300, seed=1), run.result.detector
        # The oracle is the detector that was fitted, which never went through the store.
        expected = detector.classify(flows).reset_index(names="row")
        yield SimpleNamespace(id=run.run_id, flows=flows, expected=expected)


def piped(model, text, *options):
    return CliRunner().invoke(main, ["predict", model.id, "-", *map(str, options)], input=text)


def table(result):
    assert result.exit_code == 0, result.output
    return pd.read_csv(StringIO(result.stdout), engine="pyarrow")  # Its floats are exact.


def assert_answers(found, expected):
    assert found[ANSWER].to_numpy().tolist() == expected[ANSWER].to_numpy().tolist()


def with_quoted_lines(flows):
    return as_csv(flows.assign(service='two\nlines, "quoted"'))


@pytest.mark.parametrize("write", [as_log, as_json, as_csv, with_quoted_lines])
def test_every_door_gives_the_same_answers(model, write, tmp_path, monkeypatch):
    text, file = write(model.flows), tmp_path / "flows.gz"
    file.write_bytes(gzip.compress(text.encode()))
    assert_answers(ids_fs.predict(model.id, file), model.expected)
    monkeypatch.setattr(pieces, "PIECE_BYTES", 5000)
    monkeypatch.setattr(arrivals, "_READ_BYTES", 97)
    in_pieces = invoke("predict", model.id, file, "--pass", "uid")
    for found in (table(in_pieces), table(piped(model, text, "--pass", "uid"))):
        assert_answers(found, model.expected)
        assert list(found["uid"]) == list(model.flows["uid"])
    assert "Classifying 100/100" in in_pieces.stderr
    assert "drifted" not in in_pieces.stderr
    for row in (0, int(np.argmax(model.flows["duration"].isna()))):
        alone = table(piped(model, write(model.flows.iloc[[row]])))
        assert_answers(alone, model.expected.iloc[[row]].assign(row=0))


def test_a_dataframe_parquet_and_the_pyfunc_model_agree(model, tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "_PARQUET_CELLS", 2000)
    model.flows.to_parquet(tmp_path / "flows.parquet")
    assert_answers(ids_fs.predict(model.id[:10], model.flows), model.expected)
    assert_answers(ids_fs.predict(model.id, tmp_path / "flows.parquet"), model.expected)
    served = mlflow.pyfunc.load_model(f"runs:/{model.id}/model")
    assert list(served.predict(model.flows)) == list(model.expected["predicted"])
    scores = served.predict(model.flows, params={"scores": True})
    assert_answers(scores.reset_index(names="row"), model.expected)


def test_rows_count_on_through_a_folder_whose_later_parts_have_no_header(model, tmp_path):
    (tmp_path / "a.csv").write_text(as_csv(model.flows[:100]))
    (tmp_path / "b.csv").write_text(model.flows[100:].to_csv(index=False, header=False))
    assert_answers(ids_fs.predict(model.id, tmp_path), model.expected)


def test_a_new_header_is_followed(model, tmp_path):
    first, turned = model.flows[:100], model.flows[100:].iloc[:, ::-1]
    (tmp_path / "joined.log").write_text(as_log(first) + as_log(turned))
    assert_answers(ids_fs.predict(model.id, tmp_path / "joined.log"), model.expected)
    for before, after in [(as_log, as_log), (as_csv, as_csv), (as_log, as_json), (as_json, as_csv)]:
        result = piped(model, before(first) + after(turned))
        assert_answers(table(result), model.expected)
        assert "Skipped" not in result.stderr


def test_a_conn_log_is_read_from_its_middle_as_tail_gives_it(model):
    last_lines = "".join(as_log(model.flows).splitlines(keepends=True)[-10:])
    found = table(piped(model, last_lines, "--pass", "ts,uid"))
    assert_answers(found, model.expected[-9:].assign(row=range(9)))
    assert list(found["ts"]) == list(model.flows["ts"][-9:])


@pytest.mark.parametrize(
    ("write", "junk"),
    [
        (as_log, [b"1\t2", b"\xff\xfe\x00", b"{broken"]),
        (as_csv, [b'1,"open', b"1,2,3", b"1," * 20 + b'"x,1']),
        (as_json, [b'{"ts": 1', b'{"other": 1}', b"[1]"]),
    ],
)
def test_bad_lines_are_counted_and_keep_their_rows(model, write, junk, tmp_path):
    lines = write(model.flows).encode().splitlines()
    offset = next(i for i, line in enumerate(lines) if b"C1x0" in line)
    for row, line in zip((7, 8, 200), junk, strict=True):
        lines[offset + row] = line
    result = piped(model, b"\n".join(lines), "--output", tmp_path / "out.csv", "--json")
    assert json.loads(result.stdout)["bad_lines"] == 3
    found = pd.read_csv(tmp_path / "out.csv", engine="pyarrow")
    assert_answers(found, model.expected.drop([7, 8, 200]))


@pytest.mark.parametrize("read_bytes", [7, 2**16])
def test_totals_are_skipped_and_a_flow_called_total_is_not(model, read_bytes, monkeypatch):
    monkeypatch.setattr(arrivals, "_READ_BYTES", read_bytes)
    flows = model.flows[:6].copy()
    flows.insert(0, "user", [*"abcde", "total"])
    totals = "Total,17" + "," * (flows.shape[1] - 2) + "\n"
    for text in (as_csv(flows), as_csv(flows[:3]) + totals + as_csv(flows[3:]) + totals):
        result = piped(model, text)
        assert_answers(table(result), model.expected[:6])
        assert result.stderr.count("row of totals") == text.count("Total")


def test_a_stray_cell_counts_as_missing_in_whatever_piece(model, tmp_path, monkeypatch):
    flows = model.flows.astype({"orig_pkts": object})
    flows.loc[250:, "orig_pkts"] = "many"
    (tmp_path / "flows.csv").write_text(as_csv(flows))
    expected = ids_fs.predict(model.id, flows)
    monkeypatch.setattr(pieces, "PIECE_BYTES", 3000)
    monkeypatch.setattr(arrivals, "_READ_BYTES", 64)
    for result in (
        invoke("predict", model.id, tmp_path / "flows.csv"),
        piped(model, as_csv(flows)),
    ):
        assert_answers(table(result), expected)
        assert "50 cell(s) of 'orig_pkts'" in result.stderr


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda flows: flows.drop(columns="orig_pkts"), (), "'orig_pkts'"),
        (lambda flows: flows.assign(orig_pkts="many"), (), "should hold numbers"),
        (lambda flows: flows[["uid", "proto"]], (), "No header"),
        (lambda flows: flows, ("--pass", "uuid"), "Did you mean 'uid'"),
    ],
)
def test_a_stream_that_the_model_cannot_read_is_refused(model, change, options, cause):
    result = piped(model, as_csv(change(model.flows[:20])), *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr.splitlines()[-1]


def test_a_file_that_fails_late_leaves_the_old_output(model, tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 5000)
    (tmp_path / "flows.csv").write_text(as_csv(model.flows) + "1,2\n")
    (output := tmp_path / "out.csv").write_text("old")
    assert invoke("predict", model.id, tmp_path / "flows.csv", "--output", output).exit_code == 2
    assert (output.read_text(), len(list(tmp_path.iterdir()))) == ("old", 2)


def test_alerts_are_the_flows_not_called_benign_and_passed_text_stays_text(model):
    flows = model.flows.assign(uid='=HYPERLINK("x"),', row=-1)
    found = table(piped(model, as_csv(flows), "--alerts", "--pass", "uid,row"))
    assert_answers(found, model.expected.query("predicted != 'normal'"))
    assert (set(found["uid"]), set(found["row.1"])) == ({"'" + flows["uid"][0]}, {-1})


def test_flows_that_drift_far_are_warned_of_once(model, monkeypatch):
    monkeypatch.setattr(live, "WINDOW_SECONDS", 0)
    monkeypatch.setattr(live, "WINDOW_FLOWS", 100)
    monkeypatch.setattr(arrivals, "_READ_BYTES", 200)
    far = as_log(model.flows.assign(orig_pkts=5000))
    warnings = piped(model, as_log(model.flows) + far + far).stderr
    assert (warnings.count("drifted far"), "orig_pkts" in warnings) == (1, True)


def test_each_line_is_answered_while_the_input_stays_open(model):
    lines = as_log(model.flows[:2]).splitlines(keepends=True)
    with started(sys.executable, "-m", "ids_fs", "predict", model.id, "-") as process:
        printed = []
        for text, answers in (("".join(lines[:5]) + lines[5][:30], 2), (lines[5][30:], 1)):
            process.stdin.write(text)
            process.stdin.flush()
            printed += [process.stdout.readline() for _ in range(answers)]
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
        assert process.stderr.read().startswith("Classified 2 flows")
    found = pd.read_csv(StringIO("".join(printed)), engine="pyarrow")
    assert_answers(found, model.expected[:2])
