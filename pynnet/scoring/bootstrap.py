"""95% intervals from resampling speakers, whose utterances are not independent."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from pynnet.scoring.metrics import Metric

RESAMPLES = 2000


@dataclass(frozen=True)
class Interval:
    value: float
    low: float
    high: float


class Bootstrap:
    """Draws the same resamples for every metric on these utterances."""

    def __init__(self, speakers: np.ndarray) -> None:
        names, self._speaker_of = np.unique(speakers, return_inverse=True)
        self._count = len(names)

    def interval(self, metric: Metric) -> Interval:
        return _interval(metric.value(), self._resampled(metric))

    def difference(self, first: Metric, second: Metric) -> Interval:
        """First less second, paired: both see the same speakers in each resample."""
        resampled = self._resampled(first) - self._resampled(second)
        return _interval(first.value() - second.value(), resampled)

    def _resampled(self, metric: Metric) -> np.ndarray:
        by_speaker = np.column_stack(
            [np.bincount(self._speaker_of, term) for term in metric.terms.T]
        )
        return metric.of_sums(_draws(self._count) @ by_speaker)


@lru_cache(maxsize=8)
def _draws(speakers: int) -> np.ndarray:
    """How often each resample draws each speaker."""
    chances = np.full(speakers, 1 / speakers)
    return np.random.default_rng(0).multinomial(speakers, chances, RESAMPLES).astype(np.uint8)


def _interval(value: float, resampled: np.ndarray) -> Interval:
    low, high = np.percentile(resampled, [2.5, 97.5])
    # Resampling inflates ECE, so its percentiles can both lie above the value itself.
    return Interval(value, min(float(low), value), max(float(high), value))
