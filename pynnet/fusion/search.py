"""The search for an ensemble's members and weights, kept small for small dev sets.

It adds one member at a time, with replacement, and averages the outcome over resamples of the
speakers, so that no few speakers decide. It minimises a smooth error, since counts of right
answers reward luck.
"""

import numpy as np

RESAMPLES = 30
PICKS = 6
LEAST_WEIGHT = 0.05


def searched_weights(opinions: np.ndarray, truth: np.ndarray, speakers: np.ndarray) -> np.ndarray:
    """`opinions` has, per member, each utterance's probabilities or number."""
    importance = np.ones(len(truth))
    if of_classes := opinions.ndim == 3:
        classes = truth.astype(int)
        misses = opinions - np.eye(opinions.shape[2])[classes]
        importance /= np.bincount(classes)[classes]
    else:
        misses = opinions - truth
    names, speaker_of = np.unique(speakers, return_inverse=True)
    draws = np.random.default_rng(0).dirichlet(np.ones(len(names)), RESAMPLES)
    picked = np.zeros(len(opinions))
    for draw in draws:
        weights, missed = importance * draw[speaker_of], np.zeros(misses.shape[1:])
        for _ in range(PICKS):
            tried = missed + misses
            errors = np.vecdot(tried, tried) if of_classes else np.abs(tried)
            best = np.argmin(errors @ weights)
            missed = tried[best]
            picked[best] += 1
    picked *= picked >= min(LEAST_WEIGHT * picked.sum(), picked.max())
    return np.asarray(picked / picked.sum())
