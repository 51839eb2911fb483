"""Listeners' answers as one more system's, in the parts that the thesis compares."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pyfeat.corpus.traits import AGE, AGE_GROUP, GENDER, MAX_AGE, Label, Trait
from pynnet.scoring.bootstrap import Bootstrap, CrossedBootstrap, Interval
from pynnet.scoring.metrics import Metric, confusion, metric_of, metrics
from pynnet.survey.forms import GENDERS
from pynnet.systems.contract import Estimates, Examples

type Column = Sequence[Label | None]

_AGE_BANDS = {"under 18": 0, "18 to 29": 18, "30 to 49": 30, "50 or over": 50}
MAX_TONGUES = 10


@dataclass(frozen=True)
class Answered:
    """A row per answer, so that a clip counts as often as it was heard."""

    examples: Examples
    traits: Mapping[str, Trait]
    columns: Mapping[str, Column]  # those of the export
    is_trial: bool

    @property
    def who(self) -> str:
        return "trial answers" if self.is_trial else "listeners"

    @cached_property
    def _genders(self) -> Trait:
        """Both may be guessed, also where all speakers have one."""
        return Trait(name=GENDER, classes=GENDERS)

    def trait(self, name: str) -> Trait:
        return self._genders if name == GENDER else self.traits[name]

    def held_alike(self, estimates: Estimates) -> Estimates:
        """A system's, within the ages that each listener was told of and held to."""
        held, group = dict(estimates), self.traits.get(AGE_GROUP)
        if not group:
            return held
        low, high = (np.array(self.columns[name], float) for name in ("youngest", "oldest"))
        low, high = np.nan_to_num(low), np.nan_to_num(high, nan=MAX_AGE)
        if AGE in held:
            held[AGE] = held[AGE].clip(low, high + (not group.whole_years))
        if AGE_GROUP in held:
            first, last = np.array(group.spans).T
            is_possible = np.less_equal.outer(low, last) & np.greater_equal.outer(high, first)
            held[AGE_GROUP] = held[AGE_GROUP] - ~is_possible
        return held

    @cached_property
    def guesses(self) -> Estimates:
        """A guess is in completed years, and so half a year less than an exact age."""
        found = {}
        if GENDER in self.traits:
            found[GENDER] = _one_hot(self._genders, self.columns["guess_gender"])
        if group := self.traits.get(AGE_GROUP):
            years = np.array(self.columns["guess_age"], float)
            nearest = [
                None if np.isnan(k) else group.classes[group.class_of_estimate(k)] for k in years
            ]
            found |= {
                AGE_GROUP: _one_hot(group, nearest),
                AGE: years + 0.5 * (not group.whole_years) * (years % 1 == 0),
            }
        return found

    def rows_of(self, trait: str) -> np.ndarray:
        """Those with both a label and a guess."""
        guesses = self.guesses[trait].reshape(len(self.examples.utts), -1)
        return np.asarray(~np.isnan(self.examples.truth(self.trait(trait)) + guesses[:, 0]))

    def parts(self) -> Iterator[tuple[str, np.ndarray]]:
        yield "all", np.ones(len(self.examples.utts), bool)
        for name in (name for name in (GENDER, AGE_GROUP) if name in self.traits):
            truth = self.examples.truth(self.traits[name])
            yield from (
                (f"speakers: {k}", truth == n) for n, k in enumerate(self.traits[name].classes)
            )
        if "listener_gender" in self.columns:
            yield from ((f"{self.who}: {name}", rows) for name, rows in self._backgrounds())

    def scores(
        self, trait: str, rows: np.ndarray, systems: Sequence[Estimates]
    ) -> tuple[list[Interval], list[Interval]]:
        """The listeners' score and each system's, and the listeners' less each system's."""
        found = [
            self._metric(self.trait(trait), each[trait], rows) for each in (self.guesses, *systems)
        ]
        speakers, listeners = self.examples.unit_column()[rows], self.columns.get("listener")
        bootstrap = (
            CrossedBootstrap(speakers, np.array(listeners)[rows])
            if listeners
            else Bootstrap(speakers)
        )
        gaps = [bootstrap.difference(found[0], other) for other in found[1:]]
        return list(map(bootstrap.interval, found)), gaps

    def confusions(self, trait: str) -> np.ndarray:
        rows, own = self.rows_of(trait), self.trait(trait)
        return confusion(own, self.guesses[trait][rows], self.examples.truth(own)[rows])[:, :-1]

    def _metric(self, trait: Trait, estimates: np.ndarray, rows: np.ndarray) -> Metric:
        found = metrics(trait, estimates[rows], self.examples.truth_near(trait, estimates)[rows])
        return found[metric_of(trait)]

    def _backgrounds(self) -> Iterator[tuple[str, np.ndarray]]:
        genders, ages, children = (
            np.array(self.columns[k]) for k in ("listener_gender", "listener_age", "children")
        )
        yield from ((str(name), genders == name) for name in np.unique(genders))
        bands = np.digitize(ages, list(_AGE_BANDS.values())) - 1
        yield from ((name, bands == number) for number, name in enumerate(_AGE_BANDS))
        tongues = np.array([str(name).lower() for name in self.columns["mother_tongue"]])
        names, counts = np.unique(tongues, return_counts=True)
        common = names[np.argsort(-counts, kind="stable")[:MAX_TONGUES]]
        yield from ((f"mother tongue {name}", tongues == name) for name in common)
        yield "other mother tongues", ~np.isin(tongues, common)
        yield from (("with children", children > 0), ("without children", children == 0))


def _one_hot(trait: Trait, answers: Column) -> np.ndarray:
    rows = np.array([[answer == name for name in trait.classes] for answer in answers], float)
    rows[[answer is None for answer in answers]] = np.nan
    return rows
