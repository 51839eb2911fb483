"""The marks by which a model knows its training recordings under any name, level or format."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from pyfeat.errors import UserError
from pyfeat.files import ARCHIVE_FAULTS, atomic_write
from pyfeat.frontend.marks import MARK_WORDS

MARKS_FILE = "recordings.npy"
MAX_OTHER_FRAMES, MAX_OTHER_BITS = 2, 56  # coding changes up to 46; other speech, 85 or more


def write_marks(folder: Path, marks: Iterable[np.ndarray]) -> None:
    with atomic_write(folder / MARKS_FILE) as file:
        np.save(file, np.unique(list(marks), axis=0))  # which sorts them by length


def read_marks(folder: Path) -> np.ndarray | None:
    """None for a model folder of format 1, which has none."""
    if not (path := folder / MARKS_FILE).exists():
        return None
    try:
        return np.asarray(np.load(path, allow_pickle=False), np.uint64).reshape(-1, MARK_WORDS)
    except ARCHIVE_FAULTS:
        raise UserError(f"{path} is damaged; copy or pack the model again") from None


def are_among(marks: Sequence[np.ndarray], known: np.ndarray) -> list[bool]:
    lengths, found = known[:, 0].astype(np.int64), []
    for mark in marks:
        span = int(mark[0]) - MAX_OTHER_FRAMES, int(mark[0]) + MAX_OTHER_FRAMES + 1
        alike = known[slice(*lengths.searchsorted(span)), 1:]
        differing = alike ^ mark[1:]
        distances = np.bitwise_count(differing).sum(axis=1)
        found.append(bool((distances <= MAX_OTHER_BITS).any()))
    return found
