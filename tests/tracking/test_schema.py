import re
from pathlib import Path

from hypothesis import example, given, settings
from hypothesis import strategies as st
from mlflow.entities import Metric

from ids_fs.tracking import schema


def test_plain_class_names_keep_their_key():
    keys = schema.metric_keys(["a+b", "a_b", "DoS Hulk"])
    assert keys == {"DoS Hulk": "recall/DoS Hulk", "a+b": "recall/a_b_2", "a_b": "recall/a_b"}


def test_mlflow_accepts_a_distinct_key_for_every_class(store):
    run_id = store.client.create_run("0").info.run_id

    @settings(max_examples=30)
    @given(st.sets(st.text(max_size=6), min_size=1, max_size=8))
    @example({".", "..", "", " ", "a/../b", "a:b", "<script>", "x" * 300, "x" * 301, "A", "a"})
    def check(classes):
        keys = schema.metric_keys(classes)
        store.client.log_batch(run_id, [Metric(key, 1, 0, 0) for key in keys.values()])
        assert set(keys.values()) <= set(store.client.get_run(run_id).data.metrics)
        assert len({key.casefold() for key in keys.values()}) == len(classes)
        assert keys == schema.metric_keys(sorted(classes, reverse=True))

    check()


def test_text_is_stored_as_it_is_and_all_else_as_json():
    values = ["0101", 0.5, None, True, ["é"]]
    assert [schema.as_text(value) for value in values] == ["0101", "0.5", "null", "true", '["é"]']


def test_the_manual_lists_every_tag():
    page = (Path(__file__).parents[2] / "docs" / "tracking.md").read_text(encoding="utf-8")
    listed = {f"ids_fs.{name}" for name in re.findall(r"`(?:ids_fs)?\.(\w+)`", page)}
    tags = {tag for name, tag in vars(schema).items() if name.endswith("_TAG")}
    assert {tag for tag in tags if tag.startswith("ids_fs.")} <= listed
