"""What every kind of system is given, and what it gives back."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from pyfeat.corpus.traits import Labels, Trait, bounds_of
from pyfeat.frontend.speech_streams import copy_name
from pyfeat.pieces import slices

# By trait, a row per utterance: a probability per class, or a number. NaN is no answer.
type Estimates = dict[str, np.ndarray]
type Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Examples:
    utts: Sequence[str]
    streams: Mapping[str, Mapping[str, np.ndarray]]
    speakers: Mapping[str, str] = field(default_factory=dict)
    labels: Labels = field(default_factory=dict)
    answers: Mapping[str, Estimates] = field(default_factory=dict)  # other systems', by name
    units: Mapping[str, str] = field(default_factory=dict)  # as a data directory's

    def vectors(self, streams: Sequence[str]) -> np.ndarray:
        """A row per utterance, with the streams side by side; of frames, mean and deviation."""
        return np.hstack([[_flat(self.streams[name][u]) for u in self.utts] for name in streams])

    def frames(self, stream: str, utt: str) -> np.ndarray:
        """A vector is one frame."""
        return np.atleast_2d(self.streams[stream][utt])

    def blocks(self, size: int) -> Iterator["Examples"]:
        """For reading streams a part at a time; other systems' answers are left out."""
        for block in slices(len(self.utts), size):
            yield replace(self, utts=self.utts[block], answers={})

    def distorted(self, copy: int) -> "Examples":
        """The same utterances, as their distorted copy with this number sounds."""
        streams = {k: self.streams.get(copy_name(k, copy), v) for k, v in self.streams.items()}
        return replace(self, streams=streams)

    def bounds(self, trait: Trait) -> np.ndarray:
        """Each utterance's lowest and highest number, which differ for a band; NaN if unknown."""
        labels = self.labels.get(trait.name, {})
        return np.array([bounds_of(labels.get(u, np.nan)) for u in self.utts], float).reshape(-1, 2)

    def truth_near(self, trait: Trait, estimates: np.ndarray) -> np.ndarray:
        """As `truth`, but of a band the age nearest the estimate: one inside it is no error."""
        if trait.classes:
            return self.truth(trait)
        nearest = estimates.clip(*self.bounds(trait).T)
        return np.where(np.isnan(estimates), self.truth(trait), nearest)

    def truth(self, trait: Trait) -> np.ndarray:
        """Each utterance's number (of a band, its middle) or class index, or NaN if unknown."""
        labels = self.labels.get(trait.name, {})
        value = trait.classes.index if trait.classes else float
        return np.array(
            [value(labels[utt]) if utt in labels else np.nan for utt in self.utts], float
        )

    def speaker_column(self) -> np.ndarray:
        return np.array([self.speakers[utt] for utt in self.utts])

    def unit_column(self) -> np.ndarray:
        """What folds and resamples keep whole: each speaker, with those that `split_by` ties on."""
        speakers = (self.speakers[utt] for utt in self.utts)
        return np.array([self.units.get(speaker, speaker) for speaker in speakers])

    def where(self, chosen: np.ndarray) -> "Examples":
        answers = {
            system: {name: rows[chosen] for name, rows in estimates.items()}
            for system, estimates in self.answers.items()
        }
        return replace(self, utts=list(compress(self.utts, chosen)), answers=answers)

    def labelled_as(self, wanted: Mapping[str, str]) -> "Examples":
        def fits(utt: str) -> bool:
            return all(self.labels.get(k, {}).get(utt) == label for k, label in wanted.items())

        return self.where(np.array([fits(utt) for utt in self.utts], bool))


@dataclass(frozen=True)
class Fitting:
    traits: Mapping[str, Trait]
    train: Examples
    dev: Examples  # for choosing only; it may be empty
    scratch: Path  # for checkpoints
    seed: int = 0
    device: str = "cpu"
    kept: Mapping[str, float] = field(default_factory=dict)  # choices made on folds, for a refit
    precision_file: Path | None = None


class Fitted(NamedTuple):
    arrays: Arrays
    choices: dict[str, float]  # what dev decided, such as the number of epochs
    sources: Sequence[str] = ()  # the systems whose answers it needs to give its own


class Kind(Protocol):
    """A module. All that it learns is in plain arrays, so that loading a system runs no code."""

    def fit(self, spec: Any, targets: Sequence[Trait], fitting: Fitting) -> Fitted: ...

    def load(
        self, spec: Any, targets: Sequence[Trait], arrays: Arrays, device: str
    ) -> Callable[[Examples], Estimates]: ...


def _flat(rows: np.ndarray) -> np.ndarray:
    if rows.ndim == 1:
        return rows
    known = np.nan_to_num(rows)
    return np.concatenate([known.mean(axis=0), known.std(axis=0)])
