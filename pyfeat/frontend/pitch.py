"""Pitch by YIN (de Cheveigné and Kawahara, 2002), over a range that takes in children's."""

import numpy as np
from scipy import fft

from pyfeat.pieces import framed

LOWEST_HZ, HIGHEST_HZ = 60, 600
WINDOW_SECONDS = 0.025
MAX_APERIODICITY = 0.2
VOICED_RANGE_DB = 25  # below the loudest frame; quieter periodic sound is hum


def pitch_track(samples: np.ndarray, rate: int, shift: int) -> np.ndarray:
    """Hertz for a frame every `shift` samples, or NaN where it is not voiced."""
    window, shortest, longest = int(WINDOW_SECONDS * rate), rate // HIGHEST_HZ, rate // LOWEST_HZ
    lags = np.arange(longest + 2)
    if len(samples) < window + len(lags):
        return np.empty(0)
    frames = framed(samples, window + len(lags), shift)
    frames = frames - frames.mean(axis=1, keepdims=True)
    size = fft.next_fast_len(frames.shape[1], real=True)
    spectra = fft.rfft(frames, size) * fft.rfft(frames[:, :window], size).conj()
    sums = np.cumulative_sum(np.square(frames), axis=1, include_initial=True)
    energies = sums[:, window : window + len(lags)] - sums[:, : len(lags)]
    gaps = (energies[:, :1] + energies - 2 * fft.irfft(spectra, size)[:, : len(lags)]).clip(1e-12)
    relative = gaps * lags / gaps.cumsum(axis=1)
    before, at, after = (relative[:, shortest + k : longest + 1 + k] for k in (-1, 0, 1))
    dips = (at < MAX_APERIODICITY) & (at < before) & (at <= after)
    loud = energies[:, 0] > energies[:, 0].max() * 10 ** (-VOICED_RANGE_DB / 10)
    voiced = np.flatnonzero(dips.any(axis=1) & loud)
    first = dips[voiced].argmax(axis=1)
    left, middle, right = (side[voiced, first] for side in (before, at, after))
    track = np.full(len(frames), np.nan)
    track[voiced] = rate / (shortest + first + (left - right) / (2 * (left - 2 * middle + right)))
    return track
