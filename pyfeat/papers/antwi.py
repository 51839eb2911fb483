"""Antwi, Bade, Foley and Lee's vector: the spectrum, F0 and cadence of four seconds."""

import numpy as np

from pyfeat.frontend.excerpt import RATE
from pyfeat.frontend.prosody import median_pitch

SECONDS = 4
BINS, HIGHEST_HZ = 256, 4096
MARKERS = 81  # with the bins and F0, the 338 inputs that the paper's layers imply
OUTLIER_PERCENTILE, PEAK_SHARE = 99.5, 0.5


def spectrum_cadence(speech: np.ndarray) -> np.ndarray:
    """Shorter speech repeats."""
    clip = np.resize(speech, SECONDS * RATE)
    amplitudes = np.abs(np.fft.rfft(clip)[: SECONDS * HIGHEST_HZ]).reshape(BINS, -1).mean(axis=1)
    spectrum = np.log(amplitudes / amplitudes.sum() + 1e-7)
    return np.hstack([spectrum, median_pitch(clip), cadence(clip)]).astype(np.float32)


def cadence(clip: np.ndarray) -> np.ndarray:
    """1 for each stretch of about 50 ms that holds a peak of loudness, and 0 for the others."""
    sizes = np.abs(clip)
    sizes = sizes.clip(max=np.percentile(sizes, OUTLIER_PERCENTILE))
    levels = sizes[: len(sizes) // MARKERS * MARKERS].reshape(MARKERS, -1).mean(axis=1)
    before, after = np.r_[0, levels[:-1]], np.r_[levels[1:], 0]
    return np.asarray((levels > before) & (levels >= after) & (levels > PEAK_SHARE * levels.max()))
