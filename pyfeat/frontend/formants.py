"""Formants by linear prediction below a ceiling, and the vocal tract's length that they imply."""

import numpy as np
from scipy import fft

COUNT = 4
ORDER = 10  # five resonances below the ceiling
LOWEST_HZ, WIDEST_HZ = 150, 900
PREEMPHASIS_HZ = 50
SOUND_CM_PER_SECOND = 35000

# Higher voices come with shorter tracts, whose first five resonances reach further up.
_PITCH_HZ, _CEILING_HZ = (120, 210, 280), (5000, 5800, 7000)


def ceiling_hz(pitch_hz: float) -> float:
    return float(np.interp(pitch_hz, _PITCH_HZ, _CEILING_HZ))


def formants(frames: np.ndarray, rate: int, pitch_hz: float) -> np.ndarray:
    """The first four of each voiced frame, in hertz; NaN for those that are not found."""
    size = fft.next_fast_len(2 * frames.shape[1], real=True)
    last = int(min(ceiling_hz(pitch_hz), rate / 2) * size / rate)
    hertz = np.arange(last + 1) * rate / size
    spectra = fft.rfft(frames * np.hamming(frames.shape[1]).astype(frames.dtype), size)
    powers = np.square(np.abs(spectra[:, : last + 1])) * (hertz**2 + PREEMPHASIS_HZ**2)
    # The spectrum below the ceiling stands for a whole signal, sampled at twice the ceiling.
    lags = powers @ np.cos(np.pi * np.outer(hertz / hertz[-1], np.arange(ORDER + 1)))
    lags[:, 0] = lags[:, 0] * (1 + 1e-6) + 1e-12
    steps = np.arange(ORDER)
    companions = np.tile(np.eye(ORDER, k=-1), (len(frames), 1, 1))
    companions[:, 0] = np.linalg.solve(lags[:, abs(steps - steps[:, None])], lags[:, 1:, None])[
        ..., 0
    ]
    poles = np.linalg.eigvals(companions)
    centres = np.angle(poles) / np.pi * hertz[-1]
    widths = -np.log(np.abs(poles).clip(1e-9)) / np.pi * 2 * hertz[-1]
    resonant = (centres > LOWEST_HZ) & (centres < hertz[-1] - LOWEST_HZ) & (widths < WIDEST_HZ)
    return np.asarray(np.sort(np.where(resonant, centres, np.nan), axis=1)[:, :COUNT])


def tract_cm(formants_hz: np.ndarray) -> float:
    """The length of the uniform tube, closed at one end, whose resonances fit these best."""
    odd = 2 * np.arange(len(formants_hz)) + 1
    return float(SOUND_CM_PER_SECOND / 4 * (odd @ odd) / (odd @ formants_hz))
