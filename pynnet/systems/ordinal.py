"""A number learned as a row of questions: does it lie above this level, and above the next?"""

import numpy as np

MAX_LEVELS = 48


def fit_levels(bounds: np.ndarray) -> np.ndarray:
    """The values that tell labels apart, from each label's lowest and highest value."""
    known = bounds[~np.isnan(bounds[:, 0])]
    values = np.r_[known.ravel(), known.mean(axis=1)]
    if len(levels := np.unique(values)) <= MAX_LEVELS:
        return levels
    return np.unique(np.quantile(levels, np.linspace(0, 1, MAX_LEVELS), method="nearest"))


def shares_above(bounds: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Per label, its share above each gap between levels: 0 or 1, or for a band a fraction."""
    low, high = bounds.T[:, :, None]
    cuts = (levels[:-1] + levels[1:]) / 2
    return np.asarray(((high - cuts) / np.maximum(high - low, 1e-9)).clip(0, 1))


def median(chances: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """The number with the least absolute error, given the chance of lying above each gap."""
    falling = -np.sort(-np.pad(chances.clip(0, 1), [(0, 0), (1, 1)], constant_values=(1, 0)))
    level, rows = (falling > 0.5).sum(axis=1) - 1, np.arange(len(falling))
    upper, lower = falling[rows, level], falling[rows, level + 1]
    gaps = np.diff(levels)
    widths = np.minimum(np.r_[gaps[0], gaps], np.r_[gaps, gaps[-1]])
    return np.asarray(levels[level] + widths[level] * ((upper - 0.5) / (upper - lower) - 0.5))
