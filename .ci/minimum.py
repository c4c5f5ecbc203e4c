"""Prints constraints.txt with each direct dependency lowered to its minimum in pyproject.toml."""

import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
COMPANIONS = ("llvmlite", "pydantic-core")
"""Each release of Numba and of pydantic needs its own release of these."""

project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
pins = dict(re.findall(r"(\S+)==([^\s;]+)", (ROOT / "constraints.txt").read_text()))
pins |= dict(re.findall(r"(\S+)>=([\d.]+)", "\n".join(project["dependencies"])))
print(*(f"{name}=={version}" for name, version in pins.items() if name not in COMPANIONS), sep="\n")
