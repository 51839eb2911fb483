"""Whisper's log-mel spectrogram, of the speech alone and not padded to 30 s."""

from functools import cache

import numpy as np

from pyfeat.frontend.excerpt import RATE
from pyfeat.pieces import framed, slices

WINDOW, SHIFT = 400, 160
BANDS = 80
RANGE = 8  # in powers of ten below the loudest band
BLOCK_FRAMES = 1024


def logmel(samples: np.ndarray, bands: int = BANDS) -> np.ndarray:
    """A row per 10 ms, from samples in [-1, 1]."""
    frames = framed(np.pad(samples, WINDOW // 2, "reflect"), WINDOW, SHIFT)
    window, to_bands = _transforms(bands)
    powers = np.empty((len(samples) // SHIFT, bands), np.float32)
    for block in slices(len(powers), BLOCK_FRAMES):
        parts = np.fft.rfft(frames[block] * window).view(np.float32)
        powers[block] = np.square(parts, out=parts) @ to_bands
    logs = np.log10(powers.clip(1e-10, out=powers), out=powers)
    logs.clip(logs.max() - RANGE, out=logs)
    logs /= 4
    logs += 1
    return np.asarray(logs)


@cache
def _transforms(bands: int) -> tuple[np.ndarray, np.ndarray]:
    """Slaney's filters, of equal area: linear to 1000 Hz, which is mel 15, then logarithmic."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2000) / step, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    hertz = np.fft.rfftfreq(WINDOW, 1 / RATE).repeat(2)  # for the real and the imaginary part
    filters = [
        np.interp(hertz, corners, (0, 2 / np.ptp(corners), 0)) for corners in framed(edges, 3, 1)
    ]
    return np.hanning(WINDOW + 1)[:-1].astype(np.float32), np.array(filters, np.float32).T.copy()
