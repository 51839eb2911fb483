"""Small operations on arrays that several kinds of system share."""

from collections.abc import Mapping

import numpy as np


def pooled(estimates: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The mean answer of each group, numbered from 0; NaN if none of its rows has one."""
    sums, counts = np.zeros((2, groups.max() + 1, *estimates.shape[1:]))
    np.add.at(sums, groups, np.nan_to_num(estimates))
    np.add.at(counts, groups, ~np.isnan(estimates))
    return np.asarray(sums / np.where(counts, counts, np.nan))


def squared_distances(rows: np.ndarray, points: np.ndarray) -> np.ndarray:
    rows, points = rows.astype(np.float64), points.astype(np.float64)
    distances = (-2 * rows) @ points.T
    distances += np.vecdot(rows, rows)[:, None]
    distances += np.vecdot(points, points)
    return np.asarray(distances)


def evenly(count: int, wanted: int) -> np.ndarray:
    """The middles of `wanted` equal parts of `count` frames."""
    return np.asarray((2 * np.arange(wanted) + 1) * count // (2 * wanted))


def under[Value](prefix: str, values: Mapping[str, Value]) -> dict[str, Value]:
    return {key.removeprefix(prefix): v for key, v in values.items() if key.startswith(prefix)}


def prefixed[Value](prefix: str, values: Mapping[str, Value]) -> dict[str, Value]:
    return {prefix + key: value for key, value in values.items()}


def length_normalised(vectors: np.ndarray) -> np.ndarray:
    """To the length sqrt(dim), as in Kaldi, at which each element is about 1."""
    lengths = np.sqrt(np.mean(np.square(vectors), axis=1, keepdims=True))
    return np.asarray(vectors / np.maximum(lengths, 1e-12))


def speaker_folds(speakers: np.ndarray, truth: np.ndarray, count: int) -> np.ndarray:
    """Each utterance's fold. Speakers are dealt in the order of their labels."""
    _, first, speaker_of = np.unique(speakers, return_index=True, return_inverse=True)
    return np.asarray((np.argsort(np.argsort(truth[first], kind="stable")) % count)[speaker_of])
