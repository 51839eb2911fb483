"""Probabilities from scores, by one scale, which never changes the answer."""

import numpy as np

from pyfeat.corpus.traits import Trait
from pynnet.systems.contract import Fitting

SCALES = np.geomspace(0.01, 100, 161)
LEAST_CHANCE = 1e-4


def softmax(scores: np.ndarray) -> np.ndarray:
    ratios = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(ratios / ratios.sum(axis=1, keepdims=True))


def log_chances(chances: np.ndarray) -> np.ndarray:
    """Scores from probabilities, of which none counts as certain."""
    return np.asarray(np.log(chances + LEAST_CHANCE))


def likeliest_scale(scores: np.ndarray, truth: np.ndarray) -> float:
    """The scale under which the true classes are likeliest; `scores` come from unseen speakers."""
    return float(SCALES[np.argmax([likelihood(scale * scores, truth) for scale in SCALES])])


def scale_on_dev(trait: Trait, scores: np.ndarray, fitting: Fitting) -> dict[str, float]:
    """The choice TRAIT.scale: from dev's scores or, if dev has no labels, as the folds made it."""
    key, truth = f"{trait.name}.scale", fitting.dev.truth(trait)
    if not (known := ~np.isnan(truth)).any():
        return {key: fitting.kept.get(key, 1)}
    return {key: likeliest_scale(scores[known], truth[known].astype(int))}


def likelihood(scores: np.ndarray, truth: np.ndarray) -> float:
    return float(np.log(softmax(scores)[np.arange(len(truth)), truth] + 1e-6).sum())
