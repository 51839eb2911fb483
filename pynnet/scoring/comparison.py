"""Two systems on the same speakers: their scores, and whether the paired difference is real."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from pyfeat.corpus.traits import Trait
from pynnet.scoring.bootstrap import Bootstrap, Interval
from pynnet.scoring.metrics import Metric, metrics, restricted
from pynnet.scoring.summary import SHOWN_METRICS, interval_text
from pynnet.systems.contract import Estimates, Examples

MIN_SPEAKERS = 10  # resampling fewer gives intervals that are too narrow to judge by


@dataclass(frozen=True)
class Comparison:
    trait: str
    metric: str
    first: Interval
    second: Interval
    difference: Interval  # first less second
    speakers: int
    better: int  # the speakers on whom the first system errs less
    worse: int

    @property
    def verdict(self) -> str:
        """Of the first system."""
        low, high = self.difference.low, self.difference.high
        if self.speakers < MIN_SPEAKERS:
            return "too few speakers to tell"
        if low <= 0 <= high:
            return "within chance" if self.better or self.worse else "the same"
        return "better" if (low > 0) != (self.metric == "mae") else "worse"

    def cells(self) -> list[str]:
        return [
            f"{self.trait} {self.metric}",
            interval_text(self.metric, self.first),
            interval_text(self.metric, self.second),
            interval_text(self.metric, self.difference, signed=True),
            f"{self.better} / {self.worse} of {self.speakers}",
            self.verdict,
        ]


def comparison_header(first: str, second: str) -> list[str]:
    return ["score", first, second, "difference", "speakers better / worse", f"{first} is"]


class Pair:
    """Two systems' estimates, in the order of the examples."""

    def __init__(
        self, first: Estimates, second: Estimates, examples: Examples, traits: Mapping[str, Trait]
    ) -> None:
        self._speakers = examples.unit_column()
        self._scored = {}
        for name in (name for name in traits if name in first and name in second):
            trait = traits[name]
            if (known := ~np.isnan(examples.truth(trait))).any():
                both = [
                    metrics(trait, rows[known], examples.truth_near(trait, rows)[known])
                    for rows in (first[name], second[name])
                ]
                self._scored[name] = known, both

    def compare(self, chosen: np.ndarray | bool = True) -> Iterator[Comparison]:
        """On the chosen utterances, for each trait that both give and that has labels there."""
        for name, (known, both) in self._scored.items():
            inside = (known & chosen)[known]
            if not inside.any():
                continue
            speakers = self._speakers[known & chosen]
            first, second = (restricted(found, inside) for found in both)
            gains = (_errors(second, speakers) - _errors(first, speakers)).round(9)
            bootstrap = Bootstrap(speakers)
            for key in (key for key in first if key in SHOWN_METRICS):
                yield Comparison(
                    name,
                    key,
                    bootstrap.interval(first[key]),
                    bootstrap.interval(second[key]),
                    bootstrap.difference(first[key], second[key]),
                    len(gains),
                    int((gains > 0).sum()),
                    int((gains < 0).sum()),
                )


def _errors(found: Mapping[str, Metric], speakers: np.ndarray) -> np.ndarray:
    return np.bincount(np.unique(speakers, return_inverse=True)[1], utterance_errors(found))


def utterance_errors(found: Mapping[str, Metric]) -> np.ndarray:
    """The absolute error of each number, or 1 for each wrong class."""
    return found["mae"].terms[:, 0] if "mae" in found else 1 - found["accuracy"].terms[:, 0]
