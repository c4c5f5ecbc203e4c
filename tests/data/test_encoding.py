import json

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.impute import SimpleImputer

from ids_fs.data.demo import make_demo
from ids_fs.data.encoding import FlowEncoder
from ids_fs.data.encoding.fitting import MOST_LEVELS
from ids_fs.data.loading import load_dataset
from ids_fs.errors import InputError


@pytest.fixture(scope="module")
def encoder(demo_data):
    return FlowEncoder.of(demo_data).fit(demo_data.X)


def test_it_agrees_with_pandas_and_scikit_learn(flows):
    frame = flows[["duration", "bytes", "proto"]].mask(np.arange(600).reshape(200, 3) % 7 == 0)
    encoded = clone(FlowEncoder()).set_output(transform="pandas").fit(frame[:120]).transform(frame)
    imputer = SimpleImputer(strategy="median").fit(frame.iloc[:120, :2])
    np.testing.assert_allclose(encoded.iloc[:, :2], imputer.transform(frame.iloc[:, :2]), rtol=1e-6)
    dummies = pd.get_dummies(frame[["proto"]].fillna("missing"), dtype=np.float32)
    pd.testing.assert_frame_equal(encoded.iloc[:, 2:], dummies, check_like=True)


@pytest.mark.parametrize("dtype", ["str", object])
def test_raw_flows_encode_like_the_datasets_rows(dtype, encoder, demo_data):
    raw = make_demo()[:300].astype(str)
    raw["src_bytes"] = [hex(int(size)) for size in raw["src_bytes"]]
    raw["conn_state"] = " " + raw["conn_state"].str.lower()
    raw["service"] = raw["service"].replace("-", None)
    raw["missed_bytes"] = raw["missed_bytes"].replace("0", "-")
    raw = raw.iloc[:, ::-1].rename(columns=str.upper).astype(dtype)
    expected = encoder.transform(demo_data.X[:300])
    np.testing.assert_array_equal(encoder.transform(raw), expected)
    np.testing.assert_array_equal(encoder.transform(raw[7:8]), expected[7:8])
    assert encoder.transform(raw[:0]).shape == (0, expected.shape[1])


def test_a_restricted_encoder_survives_json_and_needs_only_its_columns(encoder, demo_data):
    mask = np.isin(encoder.get_feature_names_out(), ["duration", "conn_state_S0", "dns_query"])
    small = FlowEncoder.from_dict(json.loads(json.dumps(encoder.restrict(mask).to_dict())))
    assert small.required_columns_ == small.columns_ == ("duration", "conn_state", "dns_query")
    assert small.discrete_.tolist() == [False, True, True]
    np.testing.assert_array_equal(
        small.transform(demo_data.X[list(small.columns_)]), encoder.transform(demo_data.X)[:, mask]
    )
    with pytest.raises(InputError, match="'dns_query'"):
        small.transform(demo_data.X[["duration", "conn_state"]])


def test_output_is_finite_float32_and_keeps_the_order_of_huge_values():
    encoded = FlowEncoder().fit_transform(pd.DataFrame({"a": [-1e300, 1, 1e39, np.inf, 3]}))
    assert encoded.dtype == np.float32
    np.testing.assert_allclose(encoded[:, 0], [-1e30, 1, 1e30, 2, 3], rtol=1e-6)


def test_constant_and_mostly_missing_columns_are_dropped_with_a_reason():
    gaps = [np.nan] * 5
    frame = pd.DataFrame(
        {"fine": [*range(6), *gaps[:4]], "gappy": [*range(5), *gaps], "same": 3, "word": "tcp"}
    )
    assert FlowEncoder().fit(frame).dropped_ == {
        "gappy": "50% missing in the training rows",
        "same": "constant in the training rows",
        "word": "constant in the training rows",
    }
    assert "gappy" in FlowEncoder(keep=["gappy"]).fit(frame).columns_
    assert FlowEncoder(missing="zero").fit_transform(frame)[-1].tolist() == [0, 0]
    with pytest.raises(InputError, match="No usable column"):
        FlowEncoder().fit(frame[["same"]])


def test_what_training_rows_lack_is_neither_stored_nor_a_feature(demo_data):
    seen = demo_data.X["conn_state"] != "REJ"
    encoder = FlowEncoder({"conn_state": "category"}).fit(demo_data.X[seen])
    assert "rej" not in json.dumps(encoder.to_dict()).lower()
    assert encoder.transform(demo_data.X).sum(axis=1).tolist() == seen.astype(int).tolist()


def test_only_the_commonest_levels_become_features():
    frame = pd.DataFrame({"a": [f"v{number}" for number in range(250)] + ["zz"] * 2})
    names = FlowEncoder({"a": "category"}).fit(frame).get_feature_names_out()
    assert len(names) == MOST_LEVELS
    assert "a_zz" in names


def test_addresses_and_free_text_never_become_levels():
    private = ["10.1.2.3", "fe80::1", "aa:bb:cc:dd:ee:ff", "nas.example.org", "ann@work", "/a/b"]
    frame = pd.DataFrame({"proto": ["tcp", "udp"] * 20 + private})
    assert list(FlowEncoder().fit(frame).get_feature_names_out()) == ["proto_tcp", "proto_udp"]


def test_feature_names_are_unique():
    frame = pd.DataFrame({"a": ["x", "missing", None], "a_x": [1, 2, 3]})
    assert len(set(FlowEncoder().fit(frame).get_feature_names_out())) == 4


def test_letter_case_tells_the_directions_of_zeeks_history_apart():
    raw = pd.DataFrame(
        {"conn.History": ["D", "d", "Dd", "ShAD", "-"] * 8, "proto": ["udp", "UDP"] * 20}
    )
    dataset = load_dataset(raw.assign(bytes=np.arange(40) % 3, label=list("abab") * 10))
    encoder = FlowEncoder.of(dataset).fit(dataset.X)
    assert (encoder.columns_.count("conn.History"), "proto" in encoder.columns_) == (5, False)
    raw["bytes"] = dataset.X["bytes"]
    np.testing.assert_array_equal(encoder.transform(raw), encoder.transform(dataset.X))


def test_a_history_of_ordinary_words_ignores_letter_case():
    frame = pd.DataFrame({"history": ["Fair", "fair", "FAIR", "High", "high"] * 8})
    assert len(FlowEncoder().fit(frame).columns_) == 2


@pytest.mark.parametrize("values", [[0, 1, 2, 3], [-(2**30), 1, 2, 3]])
def test_large_numbers_that_differ_little_stay_apart(values):
    frame = pd.DataFrame({"flags": [hex(2**30 + value) for value in values]})
    encoder = FlowEncoder.from_dict(FlowEncoder().fit(frame).to_dict())
    assert (np.diff(encoder.transform(frame)[:, 0]) > 0).all()


def test_tcp_flags_are_not_taken_for_host_names():
    frame = pd.DataFrame({"f": ["...AP.SF", ".AP.SF", "....S."] * 5})
    assert len(FlowEncoder().fit(frame).columns_) == 3


def test_a_few_unreadable_cells_are_reported_and_many_are_refused(caplog):
    encoder = FlowEncoder().fit(pd.DataFrame({"a": [1, 2, 9], "b": [1, 2, 3]}))
    assert encoder.transform(pd.DataFrame({"a": ["1", "9", "7 B"], "b": 1}))[2, 0] == 2
    assert "1 cell(s) of 'a'" in caplog.text
    with pytest.raises(InputError, match=r"'a' \(1 of 1 cells, such as '7 B'\), 'b'"):
        encoder.transform(pd.DataFrame({"a": ["-", "7 B"], "b": "0.5s"}))


def test_a_placeholder_of_the_training_data_stays_a_blank():
    encoder = FlowEncoder().fit(pd.DataFrame({"a": ["unknown", "Unknown", *range(1, 8)]}))
    assert encoder.transform(pd.DataFrame({"a": ["unknown"]})).tolist() == [[4]]


def test_kept_dates_keep_the_order_of_day_and_month():
    frame = pd.DataFrame({"when": ["01/02/2024", "01/30/2024"] * 20, "label": [*"ab"] * 20})
    encoder = FlowEncoder.of(dataset := load_dataset(frame, keep="when")).fit(dataset.X)
    assert encoder.transform(frame[:1])[0, 0] == np.float32(pd.Timestamp("2024-01-02").timestamp())


def test_the_state_of_the_first_release_is_read():
    rule = {"column": "history", "kind": "category", "fill": 0.0, "directed": True}
    rule |= {"names": ["history_<d", "history_D"], "levels": ["<d", "d"]}
    encoder = FlowEncoder.from_dict({"missing": "median", "columns": [rule], "dropped": {}})
    assert encoder.transform(pd.DataFrame({"history": ["d", "D"]})).tolist() == [[1, 0], [0, 1]]
