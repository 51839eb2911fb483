"""Knowing a recording again.

A mark is a length, and 256 bits of how the spectrum rises and falls: too little to give speech.
"""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

STRETCHES, COEFFICIENTS = 32, 8
MARK_WORDS = 1 + STRETCHES * COEFFICIENTS // 64
LEAST_RISE = 0.01  # so that rounding does not decide where two stretches are the same
MAX_DIFFERENCE = 0.1  # of the cepstra's variance; other speech differs by more than all of it


def mark_of(cepstra: np.ndarray) -> np.ndarray:
    starts = np.arange(STRETCHES + 1) * len(cepstra) // (STRETCHES + 1)
    sums = np.add.reduceat(cepstra.take(range(COEFFICIENTS), axis=1, mode="wrap"), starts)
    means = sums / np.diff(starts, append=len(cepstra)).clip(1)[:, None]
    bits = np.packbits(np.diff(means, axis=0) > LEAST_RISE).view("<u8")
    return np.concatenate([np.array([len(cepstra)], np.uint64), bits])


def same_audio(cepstra: Mapping[str, np.ndarray], utts: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each copy after its original. A quarter of a mark in common tells which to compare."""
    firsts: dict[tuple[int, int, int], str] = {}
    for utt in utts:
        length, *words = mark_of(own := cepstra[utt]).tolist()
        alike = {firsts.setdefault((length, *each), utt) for each in enumerate(words)} - {utt}
        for other in sorted(alike):
            if (own - cepstra[other]).var(axis=0).sum() <= MAX_DIFFERENCE * own.var(axis=0).sum():
                yield other, utt
                break
