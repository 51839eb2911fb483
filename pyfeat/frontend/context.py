"""What a frame takes from its neighbours: Kaldi's deltas and sliding mean normalisation."""

from functools import cache

import numpy as np

from pyfeat.pieces import framed


def add_deltas(features: np.ndarray, order: int, window: int) -> np.ndarray:
    """Static columns, then each order of deltas; the first and last frames repeat at the edges."""
    reach, (count, width) = order * window, features.shape
    padded = features.take(np.arange(-reach, count + reach), axis=0, mode="clip")
    neighbours = framed(padded.ravel(), (2 * reach + 1) * width, width).reshape(count, -1, width)
    return np.asarray(_delta_kernels(order, window) @ neighbours).reshape(count, -1)


@cache
def _delta_kernels(order: int, window: int) -> np.ndarray:
    steps = np.arange(-window, window + 1)
    kernels = [np.ones(1)]
    for _ in range(order):
        kernels.append(np.convolve(kernels[-1], steps / np.square(steps).sum()))
    padded = [np.pad(kernel, order * window - len(kernel) // 2) for kernel in kernels]
    return np.array(padded, np.float32)


def subtract_sliding_mean(features: np.ndarray, window: int) -> np.ndarray:
    """Subtract the mean of a centred window, which slides to stay inside the utterance."""
    count = len(features)
    window = min(window, count)
    # A window's sum is the one before it, plus the frame that enters, less the one that leaves.
    first, entering, leaving = features[:window], features[window:], features[:-window]
    changes = np.vstack([first.sum(axis=0), entering - leaving])
    means = (np.cumsum(changes, axis=0, dtype=np.float64) / window).astype(np.float32)
    starts = (np.arange(count) - window // 2).clip(0, count - window)
    return np.asarray(features - means[starts])
