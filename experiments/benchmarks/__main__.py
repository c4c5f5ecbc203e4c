"""Time each feature beside the plain script that it replaces, and print the ratios.

Real inputs need IDS_FS_DATA. Each side runs in a new process, one at a time, on all cores.
"""

import argparse
import os
import sys
from compileall import compile_dir
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from cases import CASES, FLOWS, STORES, WIDE
from harness import measure

INPUTS = (*FLOWS, *STORES, *WIDE)


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"all by default: {', '.join(CASES)}")
    parser.add_argument("--inputs", nargs="+", choices=INPUTS, help="instead of each case's own")
    parser.add_argument("--folder", type=Path, help="keep the inputs here for the next time")
    parser.add_argument(
        "--released",
        type=lambda text: Path(text).resolve(),
        metavar="DIR",
        help="a checkout of an earlier release, for the cases that stand beside it",
    )
    parser.add_argument(
        "--baseline-seconds",
        default="15",
        help="the lean baseline is scaled up from the subsets that it scores in this time; or inf",
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"no such case: {', '.join(unknown)}")
    if arguments.released and not (arguments.released / "ids_fs").is_dir():
        parser.error(f"{arguments.released} holds no ids_fs")
    possible = [name for name, case in CASES.items() if arguments.released or not case.released]
    if lacking := set(arguments.cases) - set(possible):
        parser.error(f"give --released for {', '.join(lacking)}")
    arguments.cases = arguments.cases or possible
    return arguments


def planned(names, inputs):
    """Each pair of case and input once, after the pair that it needs."""
    pairs = {}
    for name in names:
        case = CASES[name]
        kind = FLOWS if case.inputs[0] in FLOWS else case.inputs
        for source in (source for source in inputs or case.inputs if source in kind):
            pairs |= dict.fromkeys((each, source) for each in (case.needs, name) if each)
    return list(pairs)


def in_new_process(function, options, folder, checkout=None):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(measure, function, options, folder, checkout).result()


@cache
def our_side(function, folder, **options):
    """Timed once, however many baselines it stands beside."""
    return in_new_process(function, options, folder)


def run_case(name, source, folder, released):
    if not (folder / "ready").exists():
        folder.mkdir(parents=True, exist_ok=True)
        in_new_process("inputs:prepare", {"name": source}, folder)
        (folder / "ready").touch()
    case = CASES[name]
    ours = our_side(case.ours, folder, **case.options)
    plain = in_new_process(case.plain, case.options, folder, released if case.released else None)
    times = f"{ours.seconds:.2f} s against {plain.seconds:.2f} s"
    memory = f"{ours.megabytes} MB against {plain.megabytes} MB"
    notes = ours.note + plain.note
    print(f"{name} on {source}: {times}, {memory}. {notes}", file=sys.stderr, flush=True)
    return ours, plain


def print_table(title, results, cell):
    sources = [source for source in INPUTS if any(source == s for _, s in results)]
    print(f"\n{title}\n\n| Case | {' | '.join(sources)} |\n|---|{'--:|' * len(sources)}")
    for name in dict.fromkeys(name for name, _ in results):
        cells = [cell(name, *results[name, s]) if (name, s) in results else "" for s in sources]
        print(f"| `{name}` | {' | '.join(cells)} |")


def speed(name, ours, plain):
    if name == "tracking":
        return f"+{ours.seconds - plain.seconds:.1f} s"
    if name in ("nsga2-wide", "gwo-levels"):
        return f"{ours.seconds / plain.seconds:.1f} times as long as narrow ({ours.seconds:.1f})"
    ratio = plain.seconds / ours.seconds
    return (
        f"**{ratio:.{1 if ratio >= 2 else 2}f}** ({ours.seconds:.{1 if ours.seconds >= 1 else 2}f})"
    )


def main():
    arguments = parse_arguments()
    os.environ |= {
        "BASELINE_SECONDS": arguments.baseline_seconds,
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }
    # As an install does. Otherwise, where Python may not write bytecode, each start compiles.
    for checkout in filter(None, (Path(__file__).parents[2], arguments.released)):
        compile_dir(checkout / "ids_fs", quiet=1)
    with TemporaryDirectory() as scratch:
        root = (arguments.folder or Path(scratch)).resolve()
        results = {
            (name, source): run_case(name, source, root / source, arguments.released)
            for name, source in planned(arguments.cases, arguments.inputs)
        }
    print_table("Times faster than the plain script or the release (our seconds)", results, speed)
    print_table("Peak MB, ours / plain", results, lambda _, a, b: f"{a.megabytes} / {b.megabytes}")


if __name__ == "__main__":
    main()
