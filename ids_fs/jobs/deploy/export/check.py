"""Runs an export on the probes, and refuses it unless it answers as the detector does."""

import csv
import io
import os
import shlex
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from ids_fs.detector.estimator import Detector
from ids_fs.errors import InputError
from ids_fs.jobs.deploy.export.columns import NO_ANSWER, InputColumn
from ids_fs.jobs.deploy.export.probes import as_cells, probes
from ids_fs.jobs.deploy.export.trees import Ensemble
from ids_fs.rendering.files import write_files

_SCORES = ["confidence", "attack_score"]
_ANSWERS = ["predicted", *_SCORES]
TREE_TOLERANCE = 1e-9
FLOAT32_TOLERANCE = 1e-3
"""Of the scores of a classifier without trees, which scikit-learn computes in float32."""


@dataclass(frozen=True)
class Check:
    flows: int
    method: str
    """A sentence that says what was run."""
    complete: bool = True
    """Whether that was the export itself."""


def check_c(
    files: Mapping[str, bytes],
    detector: Detector,
    columns: Sequence[InputColumn],
    ensemble: Ensemble,
) -> Check:
    flows = as_cells(probes(columns, ensemble), columns)
    compiler = find_compiler()
    if compiler is None:
        _compare(_from_tables(detector, ensemble, flows), detector, flows, TREE_TOLERANCE)
        method = (
            "No C compiler was found, so the C code was not run: only its trees were, in Python. "
            "For a full check, install a compiler or set CC, and export again."
        )
        return Check(len(flows), method, complete=False)
    with TemporaryDirectory() as folder:
        write_files(Path(folder), files)
        _call([*compiler, "-O2", "detector.c", "main.c", "-o", "detector", "-lm"], folder)
        table = flows.to_csv(sep="\t", index=False, quoting=csv.QUOTE_ALL, lineterminator="\n")
        printed = _call([str(Path(folder, "detector")), "--scores"], folder, table)
    answers = pd.DataFrame([line.rsplit("\t", 2) for line in io.StringIO(printed)], None, _ANSWERS)
    _compare(answers, detector, flows, TREE_TOLERANCE)
    return Check(len(flows), f"The C code was compiled with {Path(compiler[0]).name} -O2 and run.")


def check_onnx(
    model: bytes, detector: Detector, columns: Sequence[InputColumn], ensemble: Ensemble | None
) -> Check:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    with np.errstate(over="ignore"):
        flows = probes(columns, ensemble).astype({each.name: each.onnx_type for each in columns})
    outputs = session.run(None, {name: flows[[name]].to_numpy() for name in flows})
    answers = pd.DataFrame(dict(zip(_ANSWERS, outputs, strict=True)))
    _compare(answers, detector, flows, TREE_TOLERANCE if ensemble else FLOAT32_TOLERANCE)
    return Check(len(flows), f"The model was run in ONNX Runtime {onnxruntime.__version__}.")


def find_compiler() -> list[str] | None:
    """The command in `CC`, or else a usual one."""
    if named := os.environ.get("CC", "").strip():
        # Splitting would break a Windows path at its spaces, and drop its backslashes.
        return [named] if shutil.which(named) else shlex.split(named)
    return next(([name] for name in ("cc", "gcc", "clang") if shutil.which(name)), None)


def _call(command: list[str], folder: str, text: str = "") -> str:
    try:
        done = subprocess.run(command, cwd=folder, input=text.encode(), capture_output=True)
    except OSError as error:
        reason = str(error)
    else:
        if done.returncode == 0:
            return done.stdout.decode()
        reason = done.stderr.decode(errors="replace")[:500].strip() or f"status {done.returncode}"
    raise InputError(
        f"The C export could not be checked, so nothing was written. {Path(command[0]).name} "
        f"failed: {reason}\nCC must name a compiler for this machine."
    )


def _from_tables(detector: Detector, ensemble: Ensemble, flows: pd.DataFrame) -> pd.DataFrame:
    probabilities = ensemble.probabilities(detector.encoder_.transform(flows))
    decision = detector.decision_
    best = decision.answers(probabilities)
    confidence = decision.shares(probabilities)[np.arange(len(best)), best]
    outputs = detector.outputs_[best].astype(str), confidence, decision.attack_scores(probabilities)
    return pd.DataFrame(dict(zip(_ANSWERS, outputs, strict=True)))


def _compare(
    answers: pd.DataFrame, detector: Detector, flows: pd.DataFrame, tolerance: float
) -> None:
    expected = detector.classify(flows).astype({"predicted": str})
    if len(answers) != len(flows) or NO_ANSWER in map(str, detector.outputs_):
        raise InputError(
            f"An export prints a class a line, and {NO_ANSWER} for none. Rename the classes that "
            "are called so or hold a line break, and make the run again."
        )
    scores = answers[_SCORES].to_numpy().astype(float), expected[_SCORES].to_numpy()
    same = np.isclose(*scores, rtol=0, atol=tolerance, equal_nan=True).all(axis=1)
    same &= answers["predicted"].to_numpy() == expected["predicted"].to_numpy()
    if not same.all():
        row = int(np.argmin(same))
        raise InputError(
            f"The export answers differently from the detector on {np.sum(~same):,} of "
            f"{len(flows):,} synthetic flows, so nothing was written. For "
            f"{flows.iloc[row].to_dict()} it gives {answers.iloc[row].to_dict()}, and the detector "
            f"{expected.iloc[row].to_dict()}. Try the other --format, or another classifier."
        )
