"""A fitted system: choosing its targets, predicting, saving and loading, for every kind alike."""

import importlib
import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated, cast

import numpy as np
from pydantic import Field

from pyfeat.corpus.traits import Trait
from pyfeat.errors import UserError
from pyfeat.files import ARCHIVE_FAULTS, atomic_write, write_text
from pyfeat.schema import Schema, checked
from pynnet.systems.contract import Arrays, Estimates, Examples, Fitting, Kind
from pynnet.systems.derived import basis_of, derived_scores
from pynnet.systems.softening import likeliest_scale, softmax
from pynnet.systems.specs import NetworkSpec, SystemSpec
from pynnet.systems.targets import capped, learnable_targets, learned_traits, relabelled, uncrossed

DESCRIPTION_FILE, WEIGHTS_FILE = "system.json", "weights.npz"
GRAPH_FILE = "network.onnx"
PROBABILITY_DECIMALS, NUMBER_DECIMALS = 6, 2

FolderName = Annotated[str, Field(pattern=r"^[^/\\.][^/\\]*$")]

_KINDS = {
    "linear": "pynnet.systems.linear",
    "kernel": "pynnet.systems.kernel",
    "classical": "pynnet.classical.kind",
    "gmm": "pynnet.classical.mixtures",
    "network": "pynnet.networks.kind",
    "fusion": "pynnet.fusion.kind",
}


class Derived(Schema):
    trait: Trait
    basis: Trait
    scale: float


class Description(Schema):
    spec: SystemSpec
    targets: list[Trait]
    ranges: dict[str, tuple[float, float]]  # of each number in training; answers stay inside
    derived: list[Derived]
    sources: list[FolderName]  # the systems whose answers it needs to give its own
    choices: dict[str, float]  # what dev decided

    @classmethod
    def read(cls, folder: Path) -> "Description":
        path = folder / DESCRIPTION_FILE
        return checked(cls, json.loads(path.read_bytes()), path)


class System:
    def __init__(
        self, description: Description, arrays: Arrays, device: str = "cpu", graph: bytes = b""
    ) -> None:
        self.description, self._arrays = description, arrays
        spec = description.spec
        self._learned = learned_traits(spec, description.targets)
        if graph and isinstance(spec, NetworkSpec):
            from pynnet.networks import exported

            self._predict = exported.load(spec, self._learned, arrays, graph)
        else:
            self._predict = kind_of(spec).load(spec, self._learned, arrays, device)

    @property
    def traits(self) -> list[Trait]:
        return [*self.description.targets, *(each.trait for each in self.description.derived)]

    @classmethod
    def fit(cls, spec: SystemSpec, fitting: Fitting) -> "System":
        targets = learnable_targets(spec, fitting)
        train, dev = (
            relabelled(spec, targets, part.labelled_as(spec.speakers))
            for part in (fitting.train, fitting.dev)
        )
        learned = learned_traits(spec, targets)
        if spec.cap:
            train = capped(train, learned, spec.cap, fitting.seed)
        fitted = kind_of(spec).fit(spec, learned, replace(fitting, train=train, dev=dev))
        numbers = {t.name: _known(train.bounds(t)) for t in targets if not t.classes}
        description = Description(
            spec=spec,
            targets=targets,
            ranges={name: (values.min(), values.max()) for name, values in numbers.items()},
            derived=[],
            sources=list(fitted.sources),
            choices=fitted.choices,
        )
        system = cls(description, fitted.arrays, fitting.device)
        bases = {t: basis for t in fitting.traits.values() if (basis := basis_of(t, targets))}
        on_dev = system.predict(dev) if bases else {}
        for trait, basis in bases.items():
            key, truth = f"{trait.name}.scale", dev.truth(trait)
            scale = fitting.kept.get(key, 1.0)
            if (known := ~np.isnan(truth)).any():
                scores = derived_scores(trait, basis, on_dev[basis.name][known])
                scale = description.choices[key] = likeliest_scale(scores, truth[known].astype(int))
            description.derived.append(Derived(trait=trait, basis=basis, scale=scale))
        return system

    def predict(self, examples: Examples) -> Estimates:
        if not examples.utts:
            return {t.name: np.empty((0, len(t.classes)) if t.classes else 0) for t in self.traits}
        estimates = {
            name: rows.astype(np.float64) for name, rows in self._predict(examples).items()
        }
        if self.description.spec.crossed:
            estimates = uncrossed(self.description.targets, estimates)
        for name, (low, high) in self.description.ranges.items():
            estimates[name] = estimates[name].clip(low, high).round(NUMBER_DECIMALS)
        for each in self.description.derived:
            scores = derived_scores(each.trait, each.basis, estimates[each.basis.name])
            estimates[each.trait.name] = softmax(each.scale * scores)
        return {name: rows.round(PROBABILITY_DECIMALS) for name, rows in estimates.items()}

    def save(self, folder: Path, as_onnx: bool = False) -> None:
        spec, arrays = self.description.spec, self._arrays
        if as_onnx and isinstance(spec, NetworkSpec):
            from pynnet.networks.exporting import export

            graph, arrays = export(spec, self._learned, arrays)
            with atomic_write(folder / GRAPH_FILE) as file:
                file.write(graph)
        with atomic_write(folder / WEIGHTS_FILE) as file:
            np.savez(file, allow_pickle=False, **arrays)
        write_text(folder / DESCRIPTION_FILE, self.description.model_dump_json(indent=2) + "\n")

    @classmethod
    def load(cls, folder: Path, device: str = "cpu") -> "System":
        graph = (folder / GRAPH_FILE).read_bytes() if (folder / GRAPH_FILE).exists() else b""
        try:
            with np.load(folder / WEIGHTS_FILE, allow_pickle=False) as arrays:
                return cls(Description.read(folder), dict(arrays), device, graph)
        except ARCHIVE_FAULTS as error:
            raise UserError(f"{folder} is damaged ({error}); copy or train it again") from None


def kind_of(spec: SystemSpec) -> Kind:
    # Imported when needed: torch takes longer to load than the baseline takes to answer.
    return cast(Kind, importlib.import_module(_KINDS[spec.kind]))


def _known(truth: np.ndarray) -> np.ndarray:
    return np.asarray(truth[~np.isnan(truth)])
