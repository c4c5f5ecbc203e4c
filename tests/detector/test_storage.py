import json
import pickle
import shutil
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
import skops.io

from ids_fs.detector import storage
from ids_fs.errors import InputError
from ids_fs.registry import CLASSIFIERS
from tests.detector.made_up import evaluated, flows


@pytest.fixture
def folder(tmp_path):
    storage.save(evaluated(flows()).detector, tmp_path / "model")
    return tmp_path / "model"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_a_stored_detector_repeats_the_scored_predictions_from_raw_text(classifier, tmp_path):
    frame = flows(gap=1.5)
    options = {"selector": "fixed", "features": "size,proto", "remedy": "thresholds"}
    result = evaluated(frame, classifier=classifier, **options)
    size = storage.stored_bytes(result.detector)
    storage.save(result.detector, tmp_path)
    detector, scored = storage.load(tmp_path), result.held_out.predictions
    raw = frame.iloc[scored["row"]][["proto", "size"]].astype(str)

    assert detector.required_columns_ == ("size", "proto")
    assert detector.predict(raw).tolist() == scored["predicted"].tolist()
    shares = detector.predict_proba(raw)
    assert np.array_equal(shares, result.detector.predict_proba(raw))
    assert shares.sum(axis=1) == pytest.approx(1)
    assert detector.classes_[shares.argmax(axis=1)].tolist() == [*scored["predicted"]]
    assert len(detector.predict(raw.iloc[:0])) == 0
    assert size == sum(file.stat().st_size for file in tmp_path.iterdir())
    assert not any(b"ids_fs" in file.read_bytes() for file in tmp_path.iterdir())


def test_a_foreign_type_is_refused(folder):
    skops.io.dump(Fraction(1, 2), folder / storage.CLASSIFIER_FILE)
    with pytest.raises(InputError, match=r"fractions\.Fraction"):
        storage.load(folder)


def test_a_pickle_is_refused_even_if_it_holds_the_right_classifier(folder):
    estimator = storage.load(folder).estimator_
    (folder / storage.CLASSIFIER_FILE).write_bytes(pickle.dumps(estimator))
    with pytest.raises(InputError, match="did not write it"):
        storage.load(folder)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": storage.FORMAT + 1}, "Upgrade"),
        ({"classes": ["a"]}, "damaged"),
        ({"encoder": {}}, "damaged"),
    ],
)
def test_a_description_that_cannot_be_used_is_refused(folder, change, message):
    file = folder / storage.DESCRIPTION_FILE
    file.write_text(json.dumps(json.loads(file.read_text()) | change))
    with pytest.raises(InputError, match=message):
        storage.load(folder)


def test_a_missing_model_is_refused(folder):
    shutil.rmtree(folder)
    with pytest.raises(InputError, match=storage.DESCRIPTION_FILE):
        storage.load(folder)


@pytest.mark.integration
def test_importing_skops_loads_no_array_library_and_hides_none():
    script = """
import sys
from ids_fs.detector.storage import classifier_bytes
classifier_bytes(1)
assert "dask" not in sys.modules
import sklearn.externals.array_api_compat.dask.array
"""
    subprocess.run([sys.executable, "-c", script], check=True)
