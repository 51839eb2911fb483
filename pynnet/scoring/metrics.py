"""Metrics as functions of sums over utterances, so that a bootstrap is one matrix product."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from pyfeat.corpus.traits import Trait

CONFIDENCE_BINS = 10

type _Rate = Callable[..., tuple[np.ndarray, np.ndarray]]
# Per class, a part and its whole: from the right answers, its members, those called it, the rest.
_RATES: dict[str, _Rate] = {
    **dict.fromkeys(("uar", "recall"), lambda right, members, called, others: (right, members)),
    "precision": lambda right, members, called, others: (right, called),
    "specificity": lambda right, members, called, others: (others - called + right, others),
    "f1": lambda right, members, called, others: (2 * right, members + called),
}


@dataclass(frozen=True)
class Metric:
    terms: np.ndarray  # a row per utterance
    of_sums: Callable[[np.ndarray], np.ndarray]  # from summed terms, along the last axis

    def value(self) -> float:
        return float(self.of_sums(self.terms.sum(axis=0)))


def metrics(trait: Trait, estimates: np.ndarray, truth: np.ndarray) -> dict[str, Metric]:
    """For labelled utterances. One without an answer counts as wrong."""
    if not trait.classes:
        worst = np.maximum(truth - truth.min(), truth.max() - truth)
        errors = np.where(np.isnan(estimates), worst, np.abs(estimates - truth))
        squares = _mean(np.square(errors))
        root = Metric(squares.terms, lambda sums: np.sqrt(squares.of_sums(sums)))
        return {"mae": _mean(errors), "mse": squares, "rmse": root}
    answered = ~np.isnan(estimates[:, 0])
    right = answered & (estimates.argmax(axis=1) == truth)
    members = np.eye(len(trait.classes))[truth.astype(int)]
    confidence = np.where(answered, estimates.max(axis=1), 0).clip(0, 1)
    bins = np.eye(CONFIDENCE_BINS)[
        (confidence * CONFIDENCE_BINS).astype(int).clip(0, CONFIDENCE_BINS - 1)
    ]
    called = np.eye(len(trait.classes))[estimates.argmax(axis=1)] * answered[:, None]
    counts = np.hstack([members * called, members, called])
    return {
        "accuracy": _mean(right),
        **{name: Metric(counts, partial(_over_classes, rate)) for name, rate in _RATES.items()},
        "ece": Metric(np.column_stack([bins * (confidence - right)[:, None], answered]), _gap),
    }


def restricted(found: Mapping[str, Metric], chosen: np.ndarray) -> dict[str, Metric]:
    """On these utterances. Metrics that shared their terms still do."""
    terms = {id(metric.terms): metric.terms for metric in found.values()}
    kept = {key: rows[chosen] for key, rows in terms.items()}
    return {name: Metric(kept[id(m.terms)], m.of_sums) for name, m in found.items()}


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


def _over_classes(rate: _Rate, sums: np.ndarray) -> np.ndarray:
    """The unweighted mean over the classes that have members."""
    right, members, called = np.split(sums, 3, axis=-1)
    others = members.sum(axis=-1, keepdims=True) - members
    part, whole = rate(right, members, called, others)
    present = members > 0
    rates = part / np.maximum(whole, 1)
    return np.asarray((rates * present).sum(axis=-1) / present.sum(axis=-1))


def _gap(sums: np.ndarray) -> np.ndarray:
    return np.asarray(np.abs(sums[..., :-1]).sum(axis=-1) / np.maximum(sums[..., -1], 1))


def metric_of(trait: Trait) -> str:
    return "accuracy" if trait.classes else "mae"
