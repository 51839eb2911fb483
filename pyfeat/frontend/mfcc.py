"""Kaldi's MFCCs, without dither, as three matrix products."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pyfeat.device import slices
from pyfeat.errors import UserError
from pyfeat.frontend.settings import FrontEnd

LIFTER = 22
EPSILON = np.finfo(np.float32).eps
BLOCK_FRAMES = 1024


def mfcc(samples: np.ndarray, frontend: FrontEnd) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients and the log energy of every whole frame."""
    to_cepstra, count = _transforms(frontend)[-1], _frame_count(samples, frontend)
    cepstra = np.empty((count, frontend.coefficients), np.float32)
    energy = np.empty(count, np.float32)
    for block, bands, energies in mel_powers(samples, frontend):
        energy[block] = energies
        cepstra[block] = np.log(np.maximum(bands, EPSILON)) @ to_cepstra
    log_energy = np.log(np.maximum(energy, EPSILON))
    if frontend.first == "energy":
        cepstra[:, 0] = log_energy
    return cepstra, log_energy


def mel_powers(
    samples: np.ndarray, frontend: FrontEnd
) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
    """Per block of frames: their place, the power in each band, and their energy."""
    to_spectrum, to_bands, _ = _transforms(frontend)
    for block in slices(_frame_count(samples, frontend), BLOCK_FRAMES):
        frames = sliding_window_view(samples, frontend.frame_length)[:: frontend.frame_shift][block]
        centred = frames - (np.einsum("ts->t", frames) / frontend.frame_length)[:, None]
        spectrum = centred @ to_spectrum
        yield block, np.square(spectrum, out=spectrum) @ to_bands, np.vecdot(centred, centred)


def band_centres_hz(frontend: FrontEnd) -> np.ndarray:
    return np.asarray(700 * np.expm1(_band_edges(frontend)[1:-1] / 1127))


def lifter(orders: np.ndarray) -> np.ndarray:
    return np.asarray(1 + LIFTER / 2 * np.sin(np.pi * orders / LIFTER))


def _frame_count(samples: np.ndarray, frontend: FrontEnd) -> int:
    return max(0, 1 + (len(samples) - frontend.frame_length) // frontend.frame_shift)


@cache
def _transforms(frontend: FrontEnd) -> tuple[np.ndarray, ...]:
    length = frontend.frame_length
    padded = 1 << (length - 1).bit_length()
    filters = _mel_filters(frontend, padded)
    bins = np.flatnonzero(filters.any(axis=1))  # under half of them, at 3700 Hz
    angles = 2 * np.pi * np.outer(np.arange(length), bins) / padded
    preemphasis = np.eye(length) - frontend.preemphasis * np.eye(length, k=1)
    preemphasis[0, 0] -= frontend.preemphasis
    window = np.hamming(length) if frontend.window == "hamming" else np.hanning(length) ** 0.85
    to_spectrum = (preemphasis * window) @ np.hstack([np.cos(angles), np.sin(angles)])
    to_bands = np.vstack([filters[bins], filters[bins]])
    matrices = to_spectrum, to_bands, _liftered_dct(frontend)
    return tuple(matrix.astype(np.float32) for matrix in matrices)


def _mel(hz: np.ndarray) -> np.ndarray:
    return np.asarray(1127 * np.log1p(hz / 700))


def _band_edges(frontend: FrontEnd) -> np.ndarray:
    low, high = _mel(np.array([frontend.low_hz, frontend.high_hz]))
    return np.asarray(np.linspace(low, high, frontend.mel_bands + 2))


def _mel_filters(frontend: FrontEnd, padded: int) -> np.ndarray:
    points = _band_edges(frontend)
    spacing = float(np.ptp(points)) / (len(points) - 1)
    bins = _mel(np.arange(padded // 2) * frontend.sample_rate / padded)
    offsets = np.subtract.outer(bins, points[1:-1])
    filters = np.maximum(0, 1 - np.abs(offsets) / spacing)
    if not filters.any(axis=0).all():
        raise UserError("some mel bands are empty; lower frontend.mel_bands or raise frame_ms")
    return np.asarray(filters)


def _liftered_dct(frontend: FrontEnd) -> np.ndarray:
    bands = frontend.mel_bands
    orders = np.arange(frontend.coefficients) + (frontend.first == "c1")
    dct = np.cos(np.pi / bands * np.outer(np.arange(bands) + 0.5, orders))
    scale = np.sqrt(np.where(orders == 0, 1, 2) / bands)
    return np.asarray(dct * scale * lifter(orders))
