"""A fitted system: choosing its targets, predicting, saving and loading, for every kind alike."""

import importlib
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import cast

import numpy as np

from pyfeat.corpus.traits import Trait
from pyfeat.errors import UserError
from pyfeat.files import atomic_write, write_text
from pyfeat.schema import Schema, checked
from pynnet.systems.contract import Arrays, Estimates, Examples, Fitting, Kind
from pynnet.systems.softening import likeliest_scale, softmax
from pynnet.systems.specs import SystemSpec

DESCRIPTION_FILE, WEIGHTS_FILE = "system.json", "weights.npz"
PROBABILITY_DECIMALS, NUMBER_DECIMALS = 6, 2

_KINDS = {"linear": "pynnet.systems.linear", "network": "pynnet.networks.kind"}


class Description(Schema):
    spec: SystemSpec
    targets: list[Trait]
    ranges: dict[str, tuple[float, float]]  # of each number in training; answers stay inside
    derived: list[tuple[Trait, float]]  # classes that follow from a number, with their scale


def learnable_targets(
    spec: SystemSpec, traits: Mapping[str, Trait], train: Examples
) -> list[Trait]:
    """The system's targets that take at least two values in training."""
    names = traits if spec.targets == "all" else spec.targets
    wanted = (traits[name] for name in names if name in traits)
    return [trait for trait in wanted if len(np.unique(_known(train.truth(trait)))) > 1]


class System:
    def __init__(self, description: Description, arrays: Arrays) -> None:
        self.description, self._arrays = description, arrays
        self._predict = _kind(description.spec).load(description.spec, description.targets, arrays)

    @property
    def traits(self) -> list[Trait]:
        return [*self.description.targets, *(trait for trait, _ in self.description.derived)]

    @classmethod
    def fit(cls, spec: SystemSpec, traits: Mapping[str, Trait], fitting: Fitting) -> "System":
        targets = learnable_targets(spec, traits, fitting.train)
        numbers = {t.name: _known(fitting.train.truth(t)) for t in targets if not t.classes}
        ranges = {name: (values.min(), values.max()) for name, values in numbers.items()}
        description = Description(spec=spec, targets=targets, ranges=ranges, derived=[])
        system = cls(description, _kind(spec).fit(spec, targets, fitting))
        on_dev = system.predict(fitting.dev)
        for trait in traits.values():
            if trait.source in numbers and trait not in targets and len(trait.classes) > 1:
                truth = fitting.dev.truth(trait)
                scores = _nearness(trait, on_dev[trait.source])[~np.isnan(truth)]
                description.derived.append(
                    (trait, likeliest_scale(scores, _known(truth).astype(int)))
                )
        return system

    def predict(self, examples: Examples) -> Estimates:
        if not examples.utts:
            return {t.name: np.empty((0, len(t.classes)) if t.classes else 0) for t in self.traits}
        estimates = {
            name: rows.astype(np.float64) for name, rows in self._predict(examples).items()
        }
        for name, (low, high) in self.description.ranges.items():
            estimates[name] = estimates[name].clip(low, high).round(NUMBER_DECIMALS)
        for trait, scale in self.description.derived:
            estimates[trait.name] = softmax(scale * _nearness(trait, estimates[str(trait.source)]))
        return {name: rows.round(PROBABILITY_DECIMALS) for name, rows in estimates.items()}

    def save(self, folder: Path) -> None:
        with atomic_write(folder / WEIGHTS_FILE) as file:
            np.savez(file, allow_pickle=False, **self._arrays)
        write_text(folder / DESCRIPTION_FILE, self.description.model_dump_json(indent=2) + "\n")

    @classmethod
    def load(cls, folder: Path) -> "System":
        try:
            values = json.loads((folder / DESCRIPTION_FILE).read_bytes())
            with np.load(folder / WEIGHTS_FILE, allow_pickle=False) as arrays:
                return cls(checked(Description, values, folder / DESCRIPTION_FILE), dict(arrays))
        except (ValueError, KeyError, RuntimeError, EOFError, zipfile.BadZipFile) as error:
            raise UserError(f"{folder} is damaged ({error}); copy or train it again") from None


def _kind(spec: SystemSpec) -> Kind:
    # Imported when needed: torch takes longer to load than the baseline takes to answer.
    return cast(Kind, importlib.import_module(_KINDS[spec.kind]))


def _known(truth: np.ndarray) -> np.ndarray:
    return np.asarray(truth[~np.isnan(truth)])


def _nearness(trait: Trait, years: np.ndarray) -> np.ndarray:
    """Scores that fall with the years to each class, and are highest for the estimate's own."""
    firsts, lasts = np.array(trait.spans).T
    completed = years[:, None] - (0 if trait.whole_years else 0.5)
    distances = np.maximum(0, np.maximum(firsts - 0.5 - completed, completed - lasts - 0.5))
    own = np.eye(len(firsts))[[trait.class_of_estimate(year) for year in years.tolist()]]
    return np.asarray(-np.maximum(distances, 0.01) * (1 - own))
