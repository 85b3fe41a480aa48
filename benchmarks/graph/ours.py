"""Runs one step of tagweave-graph through its `measure` example."""

import os
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
ROOT = Path(__file__).resolve().parents[2]
BUILT = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "release"


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    added_megabytes: float
    result: Array


def measure(arguments: list[object], arrays: Iterable[Array], threads: int = 1) -> Run:
    """Sends the arrays, each of three columns, one at a time."""
    command = [str(part) for part in [BUILT / "examples" / "measure", *arguments]]
    environment = {**os.environ, "RAYON_NUM_THREADS": str(threads)}
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment) as child:
        assert child.stdin is not None
        for array in arrays:
            child.stdin.write(len(array).to_bytes(4, "little"))
            child.stdin.write(array.astype("<u4").tobytes())
        output, _ = child.communicate()
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    figures, result = output.split(b"\n", 1)
    seconds, cpu_seconds, megabytes = map(float, figures.split())
    return Run(seconds, cpu_seconds, megabytes, np.frombuffer(result, "<u4"))


def counted(rows: Array, columns: Array) -> Array:
    """The distinct pairs in order, as (row, column, count)."""
    pairs, counts = np.unique(rows.astype(np.int64) << 32 | columns, return_counts=True)
    return np.column_stack([pairs >> 32, pairs & 0xFFFFFFFF, counts])
