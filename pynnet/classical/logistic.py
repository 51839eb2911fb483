"""Logistic regression. For a number, each whole value is a class, and their mean is the answer."""

import warnings

import numpy as np

from pynnet.systems.contract import Arrays
from pynnet.systems.model_specs import Logistic
from pynnet.systems.softening import softmax

MAX_ITERATIONS = 300


def fit(spec: Logistic, rows: np.ndarray, truth: np.ndarray, classes: int, seed: int) -> Arrays:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    values, goals = np.unique(truth.round(), return_inverse=True)
    slopes, origins = np.zeros((len(values), rows.shape[1])), np.zeros(len(values))
    if len(values) > 1:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model = LogisticRegression(max_iter=MAX_ITERATIONS).fit(rows, goals)
        given = len(model.intercept_)  # of two classes, only the second gets a row
        slopes[-given:], origins[-given:] = model.coef_, model.intercept_
    means = np.bincount(goals, truth) / np.bincount(goals)
    answers = np.eye(classes)[values.astype(int)] if classes else means
    return {"slopes": slopes.T, "origins": origins, "answers": answers}


def predict(spec: Logistic, arrays: Arrays, rows: np.ndarray, classes: int) -> np.ndarray:
    return np.asarray(softmax(rows @ arrays["slopes"] + arrays["origins"]) @ arrays["answers"])
