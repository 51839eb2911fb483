"""Mullins's features, after his trimming, pre-emphasis, normalisation and compression."""

import numpy as np

from pyfeat.audio import KALDI_SCALE
from pyfeat.frontend.excerpt import RATE
from pyfeat.frontend.logmel import logmel
from pyfeat.frontend.mfcc import mfcc
from pyfeat.frontend.prosody import median_pitch, syllables
from pyfeat.papers.cepstra import paper_frontend

BLOCK = RATE // 100
TRIM_DB, LEAST_BLOCKS = 30, 10
PREEMPHASIS = 0.97
THRESHOLD_DB, RATIO = -20, 2
MEL_BANDS = 64
IMAGE_SIDE = 32


def _levels_db(speech: np.ndarray) -> np.ndarray:
    blocks = speech[: len(speech) // BLOCK * BLOCK].reshape(-1, BLOCK)
    return np.asarray(10 * np.log10(np.vecdot(blocks, blocks) / BLOCK + 1e-12))


def trimmed(speech: np.ndarray) -> np.ndarray:
    levels = _levels_db(speech)
    first, last = np.flatnonzero(levels > levels.max() - TRIM_DB)[[0, -1]]
    return speech[first * BLOCK : (last + 1) * BLOCK] if last - first >= LEAST_BLOCKS else speech


def compressed(speech: np.ndarray) -> np.ndarray:
    """Of each decibel above the threshold, 1 / RATIO is left."""
    gains_db = (_levels_db(speech) - THRESHOLD_DB).clip(0) * (1 / RATIO - 1)
    middles = (np.arange(len(gains_db)) + 0.5) * BLOCK
    gains = np.interp(np.arange(len(speech)), middles, 10 ** (gains_db / 20))
    return np.asarray(speech * gains, np.float32)


def conditioned(speech: np.ndarray) -> np.ndarray:
    kept = trimmed(speech)
    earlier, later = kept[:-1], kept[1:]
    sharpened = later - PREEMPHASIS * earlier
    return compressed(sharpened / np.abs(sharpened).max().clip(1e-9))


def mean_mfcc(speech: np.ndarray, coefficients: int = 20) -> np.ndarray:
    frontend = paper_frontend(MEL_BANDS, coefficients, preemphasis=0)
    return np.asarray(mfcc(conditioned(speech) * KALDI_SCALE, frontend)[0].mean(axis=0))


def mean_mfcc40(speech: np.ndarray) -> np.ndarray:
    return mean_mfcc(speech, 40)


def f0(speech: np.ndarray) -> np.ndarray:
    return np.array([median_pitch(speech)], np.float32)


def timing(speech: np.ndarray) -> np.ndarray:
    """Duration in seconds, and tempo in syllables per second."""
    kept = trimmed(speech)
    return np.array([len(kept) / RATE, syllables(kept) * RATE / len(kept)], np.float32)


def word_rate(speech: np.ndarray, transcript: str) -> np.ndarray:
    words = len(transcript.split()) or np.nan
    return np.array([words * RATE / len(trimmed(speech))], np.float32)


def mel_image(speech: np.ndarray) -> np.ndarray:
    """The mel spectrogram, squeezed or stretched to a square, one band after another."""
    frames = logmel(conditioned(speech), IMAGE_SIDE)
    starts = np.arange(IMAGE_SIDE) * len(frames) // IMAGE_SIDE
    counts = np.diff(starts, append=len(frames)).clip(1)
    return np.asarray(np.add.reduceat(frames, starts).T / counts, np.float32).ravel()
