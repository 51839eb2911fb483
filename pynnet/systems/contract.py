"""What every kind of system is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import numpy as np

from pyfeat.corpus.traits import Labels, Trait

# By trait, a row per utterance: a probability per class, or a number. NaN is no answer.
Estimates: TypeAlias = dict[str, np.ndarray]
Arrays: TypeAlias = dict[str, np.ndarray]


@dataclass(frozen=True)
class Examples:
    utts: Sequence[str]
    streams: Mapping[str, Mapping[str, np.ndarray]]
    speakers: Mapping[str, str] = field(default_factory=dict)
    labels: Labels = field(default_factory=dict)

    def vectors(self, streams: Sequence[str]) -> np.ndarray:
        """A row per utterance, with the streams side by side."""
        return np.hstack([[self.streams[name][utt] for utt in self.utts] for name in streams])

    def truth(self, trait: Trait) -> np.ndarray:
        """Each utterance's number or class index, or NaN if it has no label."""
        labels = self.labels.get(trait.name, {})
        value = trait.classes.index if trait.classes else float
        return np.array(
            [value(labels[utt]) if utt in labels else np.nan for utt in self.utts], float
        )


@dataclass(frozen=True)
class Fitting:
    train: Examples
    dev: Examples  # for choosing only; it may be empty
    scratch: Path  # for checkpoints
    seed: int = 0
    device: str = "cpu"


class Kind(Protocol):
    """A module. All that it learns is in plain arrays, so that loading a system runs no code."""

    def fit(self, spec: Any, targets: Sequence[Trait], fitting: Fitting) -> Arrays: ...

    def load(
        self, spec: Any, targets: Sequence[Trait], arrays: Arrays
    ) -> Callable[[Examples], Estimates]: ...


def length_normalised(vectors: np.ndarray) -> np.ndarray:
    """To the length sqrt(dim), as in Kaldi, at which each element is about 1."""
    lengths = np.sqrt(np.mean(np.square(vectors), axis=1, keepdims=True))
    return np.asarray(vectors / np.maximum(lengths, 1e-12))
