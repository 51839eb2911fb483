"""The shape of each frame's spectrum, as Peeters (2004) defines it."""

import numpy as np

SHAPES = ("spectral_decrease", "spectral_centroid_hz", "spectral_flatness", "spectral_entropy")


def spectral_shapes(frames: np.ndarray, rate: int) -> np.ndarray:
    """SHAPES per frame. Flatness and entropy run from 0, for a tone, to 1, for a flat spectrum."""
    amplitudes = np.abs(np.fft.rfft(frames * np.hamming(frames.shape[1]).astype("f"))) + 1e-10
    first, rest = amplitudes[:, :1], amplitudes[:, 1:]
    decrease = (rest - first) @ (1 / np.arange(1, amplitudes.shape[1])) / rest.sum(axis=1)
    powers = np.square(amplitudes)
    shares = powers / powers.sum(axis=1, keepdims=True)
    logs, bins = np.log(shares), shares.shape[1]
    centroid = shares @ np.fft.rfftfreq(frames.shape[1], 1 / rate)
    flatness, entropy = np.exp(logs.mean(axis=1)) * bins, -np.vecdot(shares, logs) / np.log(bins)
    return np.column_stack([decrease, centroid, flatness, entropy])
