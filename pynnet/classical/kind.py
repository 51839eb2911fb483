"""Classical systems: vectors, or pooled frames, under one model or a soft vote of several."""

from collections.abc import Callable, Sequence

import numpy as np

from pyfeat.corpus.traits import Trait
from pyfeat.pieces import slices
from pyfeat.progress import note
from pynnet.classical import logistic, neighbours, svm, trees
from pynnet.classical.mixtures import fit_background, supervectors
from pynnet.systems.arrays import prefixed, under
from pynnet.systems.contract import Arrays, Estimates, Examples, Fitted, Fitting
from pynnet.systems.scaling import fit_scaler, standardised
from pynnet.systems.softening import log_chances, scale_on_dev, softmax
from pynnet.systems.specs import ClassicalSpec
from pynnet.systems.stream_names import VECTORS

BLOCK = 256
MAX_EXAMPLES = 50_000  # a k-NN compares each utterance with all, and a forest grows with them
# Each has fit(spec, rows, truth, classes, seed) and predict(spec, arrays, rows, classes).
_MODULES = {"tree": trees, "forest": trees, "knn": neighbours, "svm": svm, "logistic": logistic}


def fit(spec: ClassicalSpec, targets: Sequence[Trait], fitting: Fitting) -> Fitted:
    arrays: Arrays = {}
    parts = []
    for name, weight in spec.inputs.items():
        if spec.supervector and name not in VECTORS:
            arrays |= prefixed(f"{name}/", fit_background(name, spec.supervector, fitting))
        pooled = _pooled(name, arrays, fitting.train)
        arrays |= fit_scaler(name, pooled, spec.scaling)
        parts.append(weight * standardised(name, pooled, arrays))
    rows, on_dev = np.hstack(parts), _rows(spec, arrays, fitting.dev)
    choices: dict[str, float] = {}
    for trait in targets:
        truth = fitting.train.truth(trait)
        chosen, rng = np.flatnonzero(~np.isnan(truth)), np.random.default_rng(fitting.seed)
        if spec.oversample and trait.classes:
            chosen = chosen[oversampled(truth[chosen], rng)]
        if len(chosen) > MAX_EXAMPLES:
            note(
                f"{trait.name} is learned from {MAX_EXAMPLES} of {len(chosen)} examples, at random"
            )
            chosen = rng.choice(chosen, MAX_EXAMPLES, replace=False)
        for number, model in enumerate(spec.models):
            learned = _MODULES[model.model].fit(
                model, rows[chosen], truth[chosen], len(trait.classes), fitting.seed
            )
            arrays |= prefixed(f"{trait.name}.{number}.", learned)
        if trait.classes:
            scores = log_chances(_vote(spec, trait, arrays, on_dev))
            choices |= scale_on_dev(trait, scores, fitting)
    return Fitted(arrays | {k: np.array(v) for k, v in choices.items()}, choices, spec.sources)


def load(
    spec: ClassicalSpec, targets: Sequence[Trait], arrays: Arrays, device: str
) -> Callable[[Examples], Estimates]:
    def predict(examples: Examples) -> Estimates:
        rows = _rows(spec, arrays, examples)
        estimates = {trait.name: _vote(spec, trait, arrays, rows) for trait in targets}
        for name in (trait.name for trait in targets if trait.classes):
            estimates[name] = softmax(arrays[f"{name}.scale"] * log_chances(estimates[name]))
        return estimates

    return predict


def oversampled(classes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Every row, and repeats drawn from each class until it is as large as the largest."""
    members = [np.flatnonzero(classes == each) for each in np.unique(classes)]
    largest = max(map(len, members))
    return np.concatenate([*members, *(rng.choice(k, largest - len(k)) for k in members)])


def _pooled(name: str, arrays: Arrays, examples: Examples) -> np.ndarray:
    if background := under(f"{name}/", arrays):
        return supervectors(name, background, examples)
    return examples.vectors([name])


def _rows(spec: ClassicalSpec, arrays: Arrays, examples: Examples) -> np.ndarray:
    parts = [
        np.hstack(
            [w * standardised(k, _pooled(k, arrays, block), arrays) for k, w in spec.inputs.items()]
        )
        for block in examples.blocks(BLOCK)
    ]
    return np.vstack(parts) if parts else np.empty((0, 0))


def _vote(spec: ClassicalSpec, trait: Trait, arrays: Arrays, rows: np.ndarray) -> np.ndarray:
    count = len(trait.classes)
    total = np.zeros((len(rows), count) if count else len(rows))
    for number, model in enumerate(spec.models):
        learned = under(f"{trait.name}.{number}.", arrays)
        for block in slices(len(rows), BLOCK):
            total[block] += _MODULES[model.model].predict(model, learned, rows[block], count)
    return total / len(spec.models)
