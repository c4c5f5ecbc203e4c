"""Says on what machine a study was computed, since its times depend on that."""

import platform
from contextlib import suppress
from pathlib import Path

import psutil

from ids_fs.rendering.page import count


def describe_machine(cores: int, scheduler: str | None) -> str:
    memory = psutil.virtual_memory().total / 2**30
    where = (
        "a Dask cluster, from a machine" if scheduler else f"{count(cores, 'core')} of a machine"
    )
    return f"{where} with {memory:.0f} GB ({platform.system()}, {_processor()})"


def _processor() -> str:
    with suppress(OSError):  # Only Linux has this file, and there `platform` knows no model.
        for line in Path("/proc/cpuinfo").read_text(encoding="utf-8").splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()
