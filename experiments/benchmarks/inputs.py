"""The benchmark inputs: plain CSV files that both sides read, and stores of synthetic runs."""

import json
import lzma
import os
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from cases import LARGE
from sklearn.datasets import make_classification
from synthetic_runs import log, synthetic_run
from wide import write_levels

from ids_fs import load_dataset
from ids_fs.data.demo import make_demo
from ids_fs.tracking.store import connect

REAL = {
    "ton_iot": "ton_iot/train_test_network.csv",
    "unsw_nb15": "unsw_nb15/UNSW_NB15_training-set.csv",
}
TARGETS = {"unsw_nb15": "attack_cat", "dense": "label"}
SPLITS_AND_SEEDS = {"store_of_splits": (10, 10), "store_of_seeds": (1, 100)}
METHODS = [{"selector": "all"}] + [{"selector": "mi", "k": k} for k in range(1, 20)]


def unpack(name, path):
    source = Path(os.environ["IDS_FS_DATA"], REAL[name])
    packed = Path(f"{source}.xz")
    path.write_bytes(
        lzma.decompress(packed.read_bytes()) if packed.exists() else source.read_bytes()
    )


def nsl_kdd(path):
    flows = load_dataset("nsl_kdd")
    return flows.X.assign(label=flows.y)


def dense(path):
    """Synthetic, in the shape of CIC IIoT 2025: 685,000 x 71 numbers and eight classes."""
    shares = [0.58, 0.15, 0.085, 0.085, 0.04, 0.035, 0.015, 0.01]
    X, y = make_classification(
        685_000, 71, n_informative=12, n_redundant=20, n_classes=8, weights=shares, random_state=0
    )
    frame = pd.DataFrame(X.round(4)).add_prefix("f")
    return frame.assign(label=np.array(list("abcdefgh"))[y])


def ton_iot_x10(path):
    """Ten copies of TON_IoT, with synthetic jitter that makes every row distinct."""
    unpack("ton_iot", path)
    frame = pd.concat([pd.read_csv(path, engine="pyarrow")] * 10, ignore_index=True)
    rng = np.random.default_rng(0)
    frame["duration"] = (frame["duration"] + rng.random(len(frame)) / 10).round(7)
    frame["src_ip_bytes"] += rng.integers(4, size=len(frame))
    return frame


MADE = {
    "small": lambda path: make_demo(rows=3000),
    "nsl_kdd": nsl_kdd,
    "dense": dense,
    "ton_iot_x10": ton_iot_x10,
}


def prepare(name):
    store = connect()
    if name in SPLITS_AND_SEEDS:
        fill(store, *SPLITS_AND_SEEDS[name])
    elif name == "levels":
        write_levels()
    elif name != "planted":  # Its case makes a table for each seed.
        write_flows(name)


def fill(store, splits, seeds):
    with TemporaryDirectory() as folder:
        for method, split_seed, seed in product(METHODS, range(splits), range(seeds)):
            log(store, synthetic_run(folder, **method, split_seed=split_seed, seed=seed))


def write_flows(name):
    """Write `flows.csv`, and what the author of a plain script would know about its columns."""
    path = Path("flows.csv")
    if name in MADE:
        MADE[name](path).to_csv(path, index=False)
    else:
        unpack(name, path)
    summary = load_dataset(path, target=TARGETS.get(name)).summary
    columns = {
        "target": summary.target,
        "candidates": list(summary.kinds),
        "text": [column for column, kind in summary.kinds.items() if kind == "presence"],
        "trees": 8 if name in LARGE else 80,
    }
    Path("about.json").write_text(json.dumps(columns))
