"""95% intervals from resampling speakers, whose utterances are not independent."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from pyfeat.pieces import slices
from pynnet.scoring.metrics import Metric

RESAMPLES = 2000
BLOCK_ROWS = 1024


@dataclass(frozen=True)
class Interval:
    value: float
    low: float
    high: float


class Bootstrap:
    """Draws the same resamples for every metric on these utterances."""

    def __init__(self, speakers: np.ndarray) -> None:
        self._order = np.argsort(speakers, kind="stable")
        self._starts = np.unique(speakers[self._order], return_index=True)[1]
        self._terms = self._sums = np.empty(0)

    def interval(self, metric: Metric) -> Interval:
        return _interval(metric.value(), self._resampled(metric))

    def difference(self, first: Metric, second: Metric) -> Interval:
        """First less second, paired: both see the same speakers in each resample."""
        resampled = self._resampled(first) - self._resampled(second)
        return _interval(first.value() - second.value(), resampled)

    def _resampled(self, metric: Metric) -> np.ndarray:
        if metric.terms is not self._terms:  # several metrics in a row are of the same sums
            by_speaker = np.add.reduceat(metric.terms[self._order], self._starts)
            self._terms, self._sums = metric.terms, _draws(len(by_speaker)) @ by_speaker
        return metric.of_sums(self._sums)


class CrossedBootstrap(Bootstrap):
    """Resamples listeners too, whose answers are not independent either."""

    def __init__(self, speakers: np.ndarray, listeners: np.ndarray) -> None:
        self._rows = [np.unique(each, return_inverse=True)[1] for each in (speakers, listeners)]

    def _resampled(self, metric: Metric) -> np.ndarray:
        speakers, listeners = self._rows
        drawn, listening = _draws(speakers.max() + 1), _draws(listeners.max() + 1, seed=1)
        sums, counts = np.zeros((RESAMPLES, metric.terms.shape[1])), np.zeros(RESAMPLES)
        for block in slices(len(speakers), BLOCK_ROWS):
            weights = drawn.take(speakers[block], 1).astype(np.float32)
            weights *= listening.take(listeners[block], 1)
            sums += weights @ metric.terms[block].astype(np.float32)
            counts += weights.sum(axis=1)
        return metric.of_sums(sums[counts > 0])  # some pair nobody with the speakers they heard


@lru_cache(maxsize=8)
def _draws(speakers: int, seed: int = 0) -> np.ndarray:
    """How often each resample draws each speaker."""
    chances = np.full(speakers, 1 / speakers)
    return np.random.default_rng(seed).multinomial(speakers, chances, RESAMPLES).astype(np.uint8)


def _interval(value: float, resampled: np.ndarray) -> Interval:
    low, high = np.percentile(resampled, [2.5, 97.5])
    # Resampling inflates ECE, so its percentiles can both lie above the value itself.
    return Interval(value, min(float(low), value), max(float(high), value))
