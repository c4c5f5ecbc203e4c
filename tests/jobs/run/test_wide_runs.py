import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from mlflow.entities import Dataset
from mlflow.utils.validation import _validate_dataset

from ids_fs import InputError, load_dataset
from ids_fs.config import RunConfig
from ids_fs.data.loading import load
from ids_fs.evaluation.protocols import evaluate
from ids_fs.jobs.run.artifacts import write_run_artifacts
from ids_fs.tracking.sending.inputs import describe_dataset


def evaluated(progress=lambda *_: None, **options):
    X = np.random.default_rng(0).normal(size=(120, 150))
    flows = pd.DataFrame(X).add_prefix("f").assign(label=np.where(X[:, 0] > 0, "dos", "normal"))
    config = RunConfig(data=flows, protocol="train", jobs=1, **options)
    return evaluate(config, load(config), progress, timed=False)


@pytest.fixture(scope="module")
def everything():
    return evaluated(selector="all")


def test_a_run_shows_the_ranking_and_says_that_there_was_a_shortlist():
    stages = set()
    result = evaluated(lambda stage, *_: stages.add(stage), selector="nsga2", generations=1)
    assert "Ranking 150 features" in stages
    assert any("kept to the 100" in note for note in result.notes)


def test_the_page_folds_a_long_list_of_names(everything, tmp_path):
    write_run_artifacts(everything, tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    shown, folded = page.split("<details><summary>10 more</summary>")
    assert [len(re.findall(r"<li>f\d+</li>", part)) for part in (shown, folded)] == [140, 10]


def test_mlflow_accepts_a_dataset_with_many_long_names(everything):
    kinds = {f"{number:0200}": "numeric" for number in range(5000)}
    _validate_dataset(Dataset(**describe_dataset(replace(everything.data, kinds=kinds))))


def test_a_file_with_over_5000_columns_is_refused(tmp_path):
    path = tmp_path / "wide.csv"
    pd.DataFrame(np.eye(3, 5001)).add_prefix("f").to_csv(path, index=False)
    with pytest.raises(InputError, match="5,001 columns, and the limit is 5,000"):
        load_dataset(path)
