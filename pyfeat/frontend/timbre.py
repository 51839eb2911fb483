"""The gate's second test: sounds whose level changes as in speech, but whose spectrum does not."""

from functools import cache

import numpy as np

from pyfeat.frontend.settings import FrontEnd
from pyfeat.pieces import framed

WINDOWS, WINDOW_SECONDS = 16, 0.064
LOUD_SHARE = 0.6
TONE_BINS, TONE_LEAK = 10, 10**-3.2  # of the power, outside the strongest bins of a tone or two
STEADY_LIKENESS = 0.98
COEFFICIENTS, NOISE_SPREAD, NOISE_DRIFT = 8, 21, 1.15


def why_not_a_voice(
    samples: np.ndarray,
    cepstra: np.ndarray,
    log_energy: np.ndarray,
    voiced: np.ndarray,
    frontend: FrontEnd,
) -> str:
    """Empty for speech. Judged on the louder of the voiced frames."""
    frames = np.flatnonzero(voiced)
    loud = np.sort(frames[np.argsort(log_energy[frames])[int((1 - LOUD_SHARE) * len(frames)) :]])
    shapes = _shapes(samples, loud * frontend.frame_shift, frontend)
    leaks = 1 - np.sort(np.square(shapes))[:, -TONE_BINS:].sum(axis=1)
    if np.sort(leaks)[WINDOWS // 2] < TONE_LEAK:
        return "tones"
    mean = shapes.mean(axis=0)
    if np.sort(shapes @ mean)[WINDOWS // 4] > STEADY_LIKENESS * np.linalg.norm(mean):
        return "an unchanging sound, such as hum or a tone"
    # Frames of noise differ little, and neighbours as much as any two.
    rows = cepstra[loud, int(frontend.first != "c1") :][:, :COEFFICIENTS]
    earlier, later = rows[:-2], rows[2:]
    changes = later - earlier
    variance, steps = rows.var(axis=0).sum(), np.vecdot(changes, changes)
    is_noise = len(steps) and variance < min(NOISE_SPREAD**2, NOISE_DRIFT * steps.mean() / 2)
    return "noise, such as hiss or rumble" if is_noise else ""


def _shapes(samples: np.ndarray, starts: np.ndarray, frontend: FrontEnd) -> np.ndarray:
    """Amplitude spectra of length 1, from a few of these places."""
    size = round(WINDOW_SECONDS * frontend.sample_rate)
    firsts = (
        starts[np.arange(WINDOWS) * len(starts) // WINDOWS] + (frontend.frame_length - size) // 2
    )
    windows = framed(samples, size, 1)[firsts.clip(0, len(samples) - size)]
    tapered = (windows - windows.mean(axis=1, keepdims=True)) * _taper(size)
    spectra = np.abs(np.fft.rfft(tapered)[:, : int(frontend.high_hz * WINDOW_SECONDS)]) + 1e-9
    return np.asarray(spectra / np.linalg.norm(spectra, axis=1, keepdims=True))


@cache
def _taper(size: int) -> np.ndarray:
    return np.hanning(size).astype(np.float32)
