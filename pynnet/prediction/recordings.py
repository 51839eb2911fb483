"""Marks by which a model knows its training recordings under any name, level or lossless format.

A mark is 128 bits of how the spectrum rises and falls. Neither speech nor voice can be had from it.
"""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from pyfeat.errors import UserError
from pyfeat.files import ARCHIVE_FAULTS, atomic_write

MARKS_FILE = "recordings.npy"
STRETCHES, COEFFICIENTS = 32, 4
LEAST_RISE = 0.01  # so that rounding does not decide where two stretches are the same


def mark_of(cepstra: np.ndarray) -> bytes:
    starts = np.arange(STRETCHES + 1) * len(cepstra) // (STRETCHES + 1)
    sums = np.add.reduceat(cepstra.take(range(1, COEFFICIENTS + 1), axis=1, mode="wrap"), starts)
    means = sums / np.diff(starts, append=len(cepstra)).clip(1)[:, None]
    return np.packbits(np.diff(means, axis=0) > LEAST_RISE).tobytes()


def write_marks(folder: Path, marks: Iterable[bytes]) -> None:
    rows = np.array([list(mark) for mark in sorted(set(marks))], np.uint8)
    with atomic_write(folder / MARKS_FILE) as file:
        np.save(file, rows)


def read_marks(folder: Path) -> set[bytes] | None:
    """None for a model folder of format 1, which has none."""
    if not (path := folder / MARKS_FILE).exists():
        return None
    try:
        return {row.tobytes() for row in np.load(path, allow_pickle=False)}
    except ARCHIVE_FAULTS:
        raise UserError(f"{path} is damaged; copy or pack the model again") from None
