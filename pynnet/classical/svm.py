"""Support vector machines: one for each class against the rest, or a regression."""

import numpy as np

from pyfeat.progress import note
from pynnet.systems.arrays import squared_distances
from pynnet.systems.contract import Arrays
from pynnet.systems.model_specs import Svm
from pynnet.systems.softening import softmax

MAX_EXAMPLES = 8000  # time and memory grow with their square
ABSENT = -100  # the score of a class that training lacks


def fit(spec: Svm, rows: np.ndarray, truth: np.ndarray, classes: int, seed: int) -> Arrays:
    from sklearn.svm import SVC, SVR

    if len(rows) > MAX_EXAMPLES:
        note(f"an SVM learns from {MAX_EXAMPLES} of the {len(rows)} utterances, drawn at random")
        drawn = np.random.default_rng(seed).permutation(len(rows))[:MAX_EXAMPLES]
        rows, truth = rows[drawn], truth[drawn]
    gamma = np.array(1 / max(rows.shape[1] * rows.var(), 1e-12))  # scikit-learn's "scale"
    kernel, unit = _kernel(spec, rows, rows, gamma), 1 if classes else truth.std()
    goals = [truth == each for each in range(classes)] or [truth / unit]
    slopes, origins = np.zeros((len(rows), len(goals))), np.full(len(goals), float(ABSENT))
    for column, goal in enumerate(goals):
        if goal.any() and (not classes or not goal.all()):
            machine = (SVC if classes else SVR)(kernel="precomputed", C=spec.cost).fit(kernel, goal)
            slopes[machine.support_, column] = unit * machine.dual_coef_[0]
            origins[column] = unit * machine.intercept_[0]
    if spec.kernel == "linear":
        return {"slopes": gamma * rows.T @ slopes, "origins": origins}
    used = slopes.any(axis=1)
    return {"points": rows[used], "slopes": slopes[used], "origins": origins, "gamma": gamma}


def predict(spec: Svm, arrays: Arrays, rows: np.ndarray, classes: int) -> np.ndarray:
    if spec.kernel != "linear":
        rows = _kernel(spec, rows, arrays["points"], arrays["gamma"])
    scores = rows @ arrays["slopes"] + arrays["origins"]
    return softmax(scores) if classes else np.asarray(scores[:, 0])


def _kernel(spec: Svm, rows: np.ndarray, points: np.ndarray, gamma: np.ndarray) -> np.ndarray:
    if spec.kernel == "linear":
        return np.asarray(gamma * (rows @ points.T), np.float64)
    distances = squared_distances(rows, points)
    distances *= -gamma
    return np.asarray(np.exp(distances, out=distances))
