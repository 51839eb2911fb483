"""k nearest neighbours. The model is its training vectors, so there is nothing to fit."""

import numpy as np

from pynnet.systems.arrays import squared_distances
from pynnet.systems.contract import Arrays
from pynnet.systems.model_specs import Knn


def fit(spec: Knn, rows: np.ndarray, truth: np.ndarray, classes: int, seed: int) -> Arrays:
    return {"points": rows.astype(np.float32), "truth": truth}


def predict(spec: Knn, arrays: Arrays, rows: np.ndarray, classes: int) -> np.ndarray:
    distances = squared_distances(rows, arrays["points"])
    count = min(spec.k, distances.shape[1])
    nearest = np.argpartition(distances, count - 1)[:, :count]
    weights = np.ones(nearest.shape)
    if spec.weights == "distance":
        weights /= np.sqrt(np.take_along_axis(distances, nearest, axis=1).clip(1e-12))
    truth = arrays["truth"].take(nearest)
    answers = np.eye(classes)[truth.astype(int)] if classes else truth
    return np.asarray(np.einsum("uk,uk...->u...", weights / weights.sum(1, keepdims=True), answers))
