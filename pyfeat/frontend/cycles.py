"""How each glottal cycle differs from its neighbours: jitter, shimmer and harmonicity."""

from typing import NamedTuple

import numpy as np
from scipy import fft

from pyfeat.pieces import framed

SEARCH = 0.15  # how far from the pitch period a neighbour may lie, as a share of it
MIN_LIKENESS = 0.7  # below it, the neighbour is no cycle of the same sound


class Cycles(NamedTuple):
    """Jitter and shimmer are NaN where a cycle is unlike its neighbours."""

    jitter: np.ndarray  # the difference of consecutive periods, as a share of their mean
    shimmer: np.ndarray  # likewise of consecutive amplitudes
    harmonicity_db: np.ndarray


def cycles_at(samples: np.ndarray, centres: np.ndarray, periods: np.ndarray) -> Cycles:
    """Match the cycle at each centre with the one before it and the one after; all in samples."""
    lengths = periods.round().astype(int)[:, None]
    reach = int((2.5 + SEARCH) * lengths.max()) + 3
    around = framed(np.pad(samples, reach), 2 * reach, 1)
    offsets = np.arange(2 * reach) - reach
    # A cycle starts just before its peak, so that it holds one pulse and its ringing.
    peaks = (np.abs(around[centres]) * (2 * abs(offsets) <= lengths)).argmax(axis=1) - reach
    frames = around[(centres + peaks - lengths[:, 0] // 4).clip(0, len(samples))]
    own = frames * ((offsets >= 0) & (offsets < lengths))
    size = fft.next_fast_len(2 * reach, real=True)
    products = fft.irfft(fft.rfft(frames, size) * fft.rfft(own, size).conj(), size)
    sums = np.cumulative_sum(np.square(frames), axis=1, include_initial=True, dtype=float)
    rows, spread = np.arange(len(frames))[:, None], int(SEARCH * lengths.max()) + 1
    energy = np.vecdot(own, own).clip(1e-12)

    def neighbour(side: int) -> tuple[np.ndarray, ...]:
        steps = np.arange(-spread, spread + 1)
        lags = side * (lengths + steps)
        energies = (sums[rows, reach + lags + lengths] - sums[rows, reach + lags]).clip(1e-12)
        likeness = products[rows, lags] / np.sqrt(energies * energy[:, None])
        best = np.where(abs(steps) <= SEARCH * lengths, likeness, -1).argmax(axis=1)[:, None]
        left, top, right = (
            likeness[rows, (best + k).clip(0, 2 * spread)][:, 0] for k in (-1, 0, 1)
        )
        shift = ((right - left) / 2 / (2 * top - left - right).clip(1e-9)).clip(-0.5, 0.5)
        period = abs(lags[rows, best][:, 0]) + shift
        return period, top + shift * (right - left) / 4, np.sqrt(energies[rows, best][:, 0])

    (before, like_before, _), (after, like_after, amplitude) = neighbour(-1), neighbour(1)
    alike = np.minimum(like_before, like_after) > MIN_LIKENESS
    harmonic = like_after.clip(0.01, 0.9999)
    return Cycles(
        np.where(alike, _difference(before, after), np.nan),
        np.where(alike, _difference(np.sqrt(energy), amplitude), np.nan),
        10 * np.log10(harmonic / (1 - harmonic)),
    )


def _difference(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.asarray(2 * abs(first - second) / (first + second))
