import pytest

from ids_fs import InputError, RunConfig
from ids_fs.config.base import read_yaml


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 5}, "--k needs the selector gwo"),
        ({"selector": "mi", "features": "a"}, "--features needs the selector fixed"),
        ({"selector": "fixed"}, "needs --features or --from-run"),
        ({"selector": "nsga"}, "Did you mean 'nsga2'"),
        ({"selector": "mine:Own", "k": 3}, "--selector-params"),
        ({"classifier": "absent.py:Own"}, "Cannot read absent.py"),
        ({"remedy": 3}, "a name or a scikit-learn estimator"),
        ({"protocol": "cv", "test": "other.csv"}, "Leave out --test"),
        ({"protocol": "train", "score_front": True}, "--score-front needs the protocol holdout"),
        ({"split": "group"}, "group:COLUMN"),
        ({"test_size": 1}, "--test-size cannot be 1"),
        ({"max_cost": "nan"}, "--max-cost"),
        ({"sed": 1}, "Did you mean 'seed'"),
    ],
)
def test_what_makes_no_sense_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        RunConfig(**options)


def test_resolved_options_make_the_same_run():
    config = RunConfig(selector="gwo", keep="a, b", classifier_params="max_depth=None,x=1e-3")
    resolved = config.resolved()
    assert resolved["population"] == 10
    assert resolved["keep"] == ["a", "b"]
    assert resolved["classifier_params"] == {"max_depth": None, "x": 0.001}
    assert RunConfig(**resolved).digest() == config.digest()


def test_only_options_that_can_change_a_score_change_the_digest():
    plain = RunConfig(selector="mi")
    idle = plain.replace(jobs=1, log_model=False, population=5, folds=3)
    assert idle.digest() == plain.digest() != plain.replace(seed=1).digest()
    assert idle.ignored() == ["folds", "population"]


def test_overriding_the_selector_sheds_the_options_of_the_old_one():
    config = RunConfig.layered({"selector": "mi", "k": 4, "split-seed": 3}, {"selector": "all"})
    assert (config.selector, config.split_seed, config.ignored()) == ("all", 3, [])


def test_a_repeated_key_in_a_users_yaml_is_refused_but_merges_are_not(tmp_path):
    file = tmp_path / "costs.yaml"
    file.write_text("tiers:\n  dns: {cost: 1}\n  dns: {cost: 2}\n")
    with pytest.raises(InputError, match=r"'dns' twice \(line 3\)"):
        read_yaml(file)
    file.write_text("a: &a {x: 1}\nb: &b {y: 2}\nc: {<<: *a, <<: *b, x: 3}\n")
    assert read_yaml(file)["c"] == {"x": 3, "y": 2}
