import gzip
import os
import shutil

import numpy as np
import pandas as pd
import pytest

from ids_fs.config import RunConfig
from ids_fs.data.loading import load_dataset
from ids_fs.errors import InputError

EPOCH = 1.6e9 + np.arange(200) / 1000


@pytest.mark.parametrize("data", ["all", "all/*.csv"])
@pytest.mark.parametrize("test", ["all/b.csv", "./all/../all/b.csv", "link.csv", "all/b*"])
def test_a_test_file_among_the_training_files_is_not_trained_on(
    data, test, flows, save, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    save(flows[:150].to_csv(index=False), "all/a.csv")
    os.link(save(flows[140:].to_csv(index=False), "all/b.csv"), "link.csv")
    dataset = load_dataset(data, test=test)
    assert dataset.first_test_row == 150
    assert dataset.positions.tolist() == [*range(150), *range(60)]
    assert "10 of the 60 test rows repeat a training record." in dataset.summary.notes
    assert dataset.summary.digest == load_dataset("all/a.csv", test="link.csv").summary.digest
    with pytest.raises(InputError, match="the same flows"):
        load_dataset("all/b.csv", test=test)


def test_one_dataframe_as_both_is_refused(flows):
    with pytest.raises(InputError, match="the same flows"):
        load_dataset(flows, test=flows)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("ts", EPOCH),
        ("ts", pd.to_datetime(EPOCH, unit="s")),
        ("ts", pd.date_range("2024", periods=200, freq="h").strftime("%d %b %Y %H:%M")),
        ("flags", 2**30 + np.arange(200) % 4),
    ],
)
def test_the_digest_covers_times_and_the_last_digits_of_large_numbers(name, values, flows):
    one, other = (load_dataset(flows.assign(**{name: v})).summary for v in (values, values[::-1]))
    assert one.digest != other.digest
    assert one.released_digest == other.released_digest


def test_dates_have_one_digest_as_text_and_as_dates(flows, save):
    flows["ts"] = pd.date_range("2024", periods=200, freq="h")
    assert load_dataset(save(flows.to_csv())).summary.digest == load_dataset(flows).summary.digest


@pytest.mark.parametrize("options", [{"keep": "id"}, {"split": "time:id"}])
def test_a_row_number_counts_where_it_is_used(options, flows):
    one, other = (flows.assign(id=ids) for ids in (range(200), range(200, 0, -1)))
    assert len({load_dataset(f, **options).summary.files_digest for f in (one, other)}) == 2
    assert load_dataset(one).summary.files_digest == ""


def test_the_digest_of_the_demo_data_is_that_of_the_first_release(demo_data):
    assert demo_data.summary.digest == demo_data.summary.released_digest == "7d55766f2ca0651b"


def test_the_options_digest_does_not_depend_on_how_a_path_is_spelled(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    spellings = ["flows", "./flows/", tmp_path / "flows"]
    assert len({RunConfig(data=path).digest() for path in spellings}) == 1


def test_a_copy_of_the_test_file_is_not_trained_on(flows, save, tmp_path):
    train = save(flows[:150].to_csv(index=False), "all/train.csv")
    test = save(flows[150:].to_csv(index=False), "test.csv")
    packed = save(gzip.compress(test.read_bytes()), "all/other.csv.gz")
    archive = shutil.make_archive(tmp_path / "both", "zip", train.parent)
    for data in (train.parent, archive):
        dataset = load_dataset(data, test=test)
        assert dataset.first_test_row == 150
        assert "repeat a training record" not in " ".join(dataset.summary.notes)
        assert "a copy of the test data" in " ".join(dataset.summary.notes)
    for data, copy in ((packed, test), (flows, flows.copy())):
        with pytest.raises(InputError, match="same flows"):
            load_dataset(data, test=copy)
