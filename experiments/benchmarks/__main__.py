"""Time each feature beside the plain script that it replaces, and print the ratios.

    python experiments/benchmarks [CASE...] [--inputs NAME...]

Real inputs need IDS_FS_DATA. Each side runs in a new process, one at a time, on all cores.
"""

import argparse
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from sides import CASES, call

INPUTS = ("small", "ton_iot", "nsl_kdd", "unsw_nb15", "dense", "ton_iot_x10")


def in_new_process(side, folder):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(call, side, folder).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", help=f"all by default: {', '.join(CASES)}")
    parser.add_argument("--inputs", nargs="+", choices=INPUTS, default=INPUTS)
    parser.add_argument("--folder", type=Path, help="keep the inputs here for the next time")
    parser.add_argument(
        "--baseline-seconds",
        default="20",
        help="the lean baseline is scaled up from the subsets that it scores in this time; or inf",
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"no such case: {', '.join(unknown)}")
    os.environ |= {
        "BASELINE_SECONDS": arguments.baseline_seconds,
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }
    print("| Case | Input | Ours, s | Plain, s | Times faster | Ours, MB | Plain, MB | |")
    print("|---|---|--:|--:|--:|--:|--:|---|")
    with TemporaryDirectory() as scratch:
        for name in arguments.inputs:
            folder = (arguments.folder or Path(scratch)).resolve() / name
            folder.mkdir(parents=True, exist_ok=True)
            if not (folder / "columns.json").exists():
                in_new_process(("inputs:prepare", {"name": name, "folder": folder}), folder)
            for case in arguments.cases or CASES:
                report(case, name, *(in_new_process(side, folder) for side in CASES[case]))


def report(case, name, ours, plain):
    times = f"{ours.seconds:.2f} | {plain.seconds:.2f} | {plain.seconds / ours.seconds:.2f}"
    memory = f"{ours.megabytes} | {plain.megabytes}"
    print(f"| {case} | {name} | {times} | {memory} | {plain.note} |", flush=True)


if __name__ == "__main__":
    main()
