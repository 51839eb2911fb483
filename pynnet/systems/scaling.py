"""Vectors whose elements have units of their own, and may be missing, brought to one scale."""

from collections.abc import Iterable

import numpy as np

from pynnet.systems.contract import Arrays

MAX_DEVIATIONS = 6  # so that one measure gone wrong does not decide the answer


def fit_standardiser(name: str, blocks: Iterable[np.ndarray]) -> Arrays:
    """From blocks of rows, so that they need not all be in memory."""
    sums = np.zeros((3, 1))
    for block in blocks:
        known = np.isfinite(block)
        rows = np.where(known, block, 0).astype(np.float64)
        sums = sums + np.array([known.sum(axis=0), rows.sum(axis=0), np.square(rows).sum(axis=0)])
    mean, square = sums[1:] / sums[0].clip(1)
    deviation = np.sqrt((square - mean**2).clip(1e-8))
    return {f"{name}.mean": mean.astype("f"), f"{name}.deviation": deviation.astype("f")}


def fit_scaler(name: str, rows: np.ndarray, scaling: str) -> Arrays:
    """With `minmax`, the training rows come to lie from 0 to 1."""
    if scaling != "minmax":
        return fit_standardiser(name, [rows])
    low, high = (np.nan_to_num(bound.reduce(rows)) for bound in (np.fmin, np.fmax))
    return {f"{name}.mean": low, f"{name}.deviation": np.where(high > low, high - low, 1)}


def standardised(name: str, rows: np.ndarray, scalers: Arrays) -> np.ndarray:
    """A missing element counts as the mean or, with `minmax`, as the least."""
    scaled = (rows - scalers[f"{name}.mean"]) / scalers[f"{name}.deviation"]
    scaled[np.isnan(scaled)] = 0
    return np.asarray(scaled.clip(-MAX_DEVIATIONS, MAX_DEVIATIONS, out=scaled))
