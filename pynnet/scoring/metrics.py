"""Metrics as functions of sums over utterances, so that a bootstrap is one matrix product."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pyfeat.corpus.traits import Trait

CONFIDENCE_BINS = 10


@dataclass(frozen=True)
class Metric:
    terms: np.ndarray  # a row per utterance
    of_sums: Callable[[np.ndarray], np.ndarray]  # from summed terms, along the last axis

    def on(self, chosen: np.ndarray) -> "Metric":
        return Metric(self.terms[chosen], self.of_sums)

    def value(self) -> float:
        return float(self.of_sums(self.terms.sum(axis=0)))


def metrics(trait: Trait, estimates: np.ndarray, truth: np.ndarray) -> dict[str, Metric]:
    """For labelled utterances. One without an answer counts as wrong."""
    if not trait.classes:
        worst = np.maximum(truth - truth.min(), truth.max() - truth)
        errors = np.where(np.isnan(estimates), worst, np.abs(estimates - truth))
        return {"mae": _mean(errors)}
    answered = ~np.isnan(estimates[:, 0])
    right = answered & (estimates.argmax(axis=1) == truth)
    members = np.eye(len(trait.classes))[truth.astype(int)]
    confidence = np.where(answered, estimates.max(axis=1), 0).clip(0, 1)
    bins = np.eye(CONFIDENCE_BINS)[
        (confidence * CONFIDENCE_BINS).astype(int).clip(0, CONFIDENCE_BINS - 1)
    ]
    return {
        "accuracy": _mean(right),
        "uar": Metric(np.hstack([members * right[:, None], members]), _mean_recall),
        "ece": Metric(np.column_stack([bins * (confidence - right)[:, None], answered]), _gap),
    }


def selection_error(trait: Trait, estimates: np.ndarray, truth: np.ndarray) -> float:
    """What choices minimise: 1 - UAR for classes, absolute error for numbers, NaN unlabelled."""
    known = ~np.isnan(truth)
    if not known.any():
        return float("nan")
    found = metrics(trait, estimates[known], truth[known])
    return 1 - found["uar"].value() if trait.classes else found["mae"].value()


def confusion(trait: Trait, estimates: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Counts by true class and answer. The last column is for utterances without an answer."""
    count, known = len(trait.classes), ~np.isnan(truth)
    unanswered = np.isnan(estimates[:, 0])
    answers = np.where(unanswered, count, estimates.argmax(axis=1))
    cells = truth[known].astype(int) * (count + 1) + answers[known]
    return np.bincount(cells, minlength=count * (count + 1)).reshape(count, -1)


def _mean(values: np.ndarray) -> Metric:
    terms = np.column_stack([values, np.ones(len(values))])
    return Metric(terms, lambda sums: sums[..., 0] / sums[..., 1])


def _mean_recall(sums: np.ndarray) -> np.ndarray:
    right, members = np.split(sums, 2, axis=-1)
    return np.asarray((right / np.maximum(members, 1)).sum(axis=-1) / (members > 0).sum(axis=-1))


def _gap(sums: np.ndarray) -> np.ndarray:
    return np.asarray(np.abs(sums[..., :-1]).sum(axis=-1) / np.maximum(sums[..., -1], 1))
