"""Kaldi's MFCCs, without dither, as matrix products."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from pyfeat.errors import UserError
from pyfeat.frontend.settings import FrontEnd
from pyfeat.pieces import framed, slices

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
    to_real, to_imaginary, to_bands, _ = _transforms(frontend)
    length, shift = frontend.frame_length, frontend.frame_shift
    for block in slices(_frame_count(samples, frontend), BLOCK_FRAMES):
        piece = samples[block.start * shift : (block.stop - 1) * shift + length]
        frames = framed(piece.astype(np.float32, copy=False), length, shift)
        means = np.einsum("ts->t", frames) / length
        centred = frames - means[:, None]
        even, odd = _folded(piece, means, frontend)
        powers, imaginary = even @ to_real, odd @ to_imaginary
        np.square(powers, out=powers)
        powers += np.square(imaginary, out=imaginary)
        yield block, powers @ to_bands, np.vecdot(centred, centred)


def _folded(piece: np.ndarray, means: np.ndarray, frontend: FrontEnd) -> tuple[np.ndarray, ...]:
    """The first half of each pre-emphasised frame, plus and minus its second half backwards.

    The window is symmetric, so these give the DFT in half the multiplications.
    """
    length, shift, weight = frontend.frame_length, frontend.frame_shift, frontend.preemphasis
    emphasised = piece.astype(np.float32)
    emphasised[1:] -= weight * piece[:-1]
    half = (length + 1) // 2
    heads = framed(emphasised, length, shift)[:, :half]
    tails = framed(emphasised[::-1].copy(), length, shift)[::-1, :half]
    even, odd = heads + tails, heads - tails
    firsts = (1 - weight) * piece[: len(means) * shift : shift]  # they have no sample before them
    even[:, 0], odd[:, 0] = firsts + tails[:, 0], firsts - tails[:, 0]
    even -= 2 * (1 - weight) * means[:, None]
    return even, odd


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
    from_centre = np.arange((length + 1) // 2) - (length - 1) / 2
    angles = 2 * np.pi * np.outer(from_centre, bins) / padded
    window = np.hamming(length) if frontend.window == "hamming" else np.hanning(length) ** 0.85
    half = window[: len(angles)] * np.where(from_centre, 1, 0.5)  # a centre is folded onto itself
    waves = (half[:, None] * wave(angles) for wave in (np.cos, np.sin))
    matrices = *waves, filters[bins], _liftered_dct(frontend)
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
