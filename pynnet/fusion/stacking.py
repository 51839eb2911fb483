"""Stacking: a weight on each member's log probabilities, which makes the true classes likeliest."""

import numpy as np

from pynnet.fusion.search import LEAST_WEIGHT
from pynnet.systems.softening import log_chances, softmax

PRIOR_SPEAKERS = 2  # the pull towards small weights, which counts for less as dev grows


def stacked_weights(opinions: np.ndarray, truth: np.ndarray, speakers: np.ndarray) -> np.ndarray:
    """`opinions` has, per member, each utterance's probabilities."""
    from scipy.optimize import minimize  # slow to import, and prediction does not need it

    logs, goals = log_chances(opinions), np.eye(opinions.shape[2])[truth.astype(int)]
    pull = PRIOR_SPEAKERS / len(np.unique(speakers))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        chances = stacked(weights, opinions)
        value = -np.log((chances * goals).sum(axis=1) + 1e-12).mean() + pull * weights @ weights
        return value, np.tensordot(logs, chances - goals) / len(truth) + 2 * pull * weights

    def fitted(allowed: np.ndarray) -> np.ndarray:
        bounds = [(1e-3, None) if each else (0, 0) for each in allowed]
        return np.asarray(minimize(loss, allowed / allowed.sum(), jac=True, bounds=bounds).x)

    weights = fitted(np.ones(len(opinions), bool))
    return fitted(weights >= min(LEAST_WEIGHT * weights.sum(), weights.max()))


def stacked(weights: np.ndarray, opinions: np.ndarray) -> np.ndarray:
    return softmax(np.tensordot(weights, log_chances(opinions), 1))
