"""What the report's sections read: the test speakers, and two sets of answers for them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pyfeat.corpus.traits import AGE, GENDER, Labels, Trait
from pynnet.recipe.work import Work
from pynnet.scoring.comparison import Pair, utterance_errors
from pynnet.scoring.metrics import metrics
from pynnet.systems.contract import Estimates, Examples
from pynnet.systems.specs import BASELINE, BEST

_GENDER_COLOURS = {"f": "#d55e00", "m": "#0072b2", "": "#6b7280"}


@dataclass(frozen=True)
class Evidence:
    test: Examples
    estimates: Mapping[str, Estimates]  # of `best`, then of what it is compared with
    described: Mapping[str, Trait]
    columns: Labels  # to break the scores down by

    @classmethod
    def of(cls, work: Work, columns: Labels) -> "Evidence":
        test = work.examples("test", all_utts=True)
        estimates = {k: work.answers(k, "test").rows_of(test.utts) for k in (BEST, BASELINE)}
        return cls(test, estimates, work.traits, columns)

    @cached_property
    def pair(self) -> Pair:
        first, second = self.estimates.values()
        return Pair(first, second, self.test, self.described)

    @cached_property
    def traits(self) -> list[Trait]:
        """Those that both give, and that test has labels for."""
        both = self.estimates.values()
        given = (t for t in self.described.values() if all(t.name in each for each in both))
        return [trait for trait in given if not np.isnan(self.test.truth(trait)).all()]

    def errors(self, system: str, trait: Trait) -> np.ndarray:
        """Per test utterance, or NaN where it has no label."""
        truth = self.test.truth_near(trait, self.estimates[system][trait.name])
        known, errors = ~np.isnan(truth), np.full(len(truth), np.nan)
        found = metrics(trait, self.estimates[system][trait.name][known], truth[known])
        errors[known] = utterance_errors(found)
        return errors


def label_column(examples: Examples, name: str) -> np.ndarray:
    """Each utterance's label as text, which is empty if it has none."""
    labels = examples.labels.get(name, {})
    return np.array([str(labels.get(utt, "")) for utt in examples.utts], str)


def ages(examples: Examples) -> np.ndarray:
    return examples.truth(Trait(name=AGE))


def by_gender(examples: Examples, chosen: np.ndarray) -> Iterator[tuple[str, str, np.ndarray]]:
    """The name, the colour and the chosen utterances of each gender that has any."""
    genders = label_column(examples, GENDER)
    for gender, colour in _GENDER_COLOURS.items():
        if (inside := chosen & (genders == gender)).any():
            yield gender or "gender unknown", colour, inside


def means_by(keys: np.ndarray, *columns: np.ndarray) -> list[np.ndarray]:
    """Each column's mean for each distinct key, or row of keys, in their order."""
    group = np.unique(keys, axis=0, return_inverse=True)[1]
    return [np.bincount(group, column) / np.bincount(group) for column in columns]


def visits(examples: Examples) -> np.ndarray:
    """A key per utterance for its speaker at its age, since children are recorded as they grow."""
    speakers = np.unique(examples.speaker_column(), return_inverse=True)[1]
    return np.column_stack([speakers, np.floor(ages(examples))])
