"""Kernel ridge regression: on class indicators, or for a number on its ordinal questions.

Vectors are reduced to their main axes and compared with a sample of landmarks (Nyström's
method), so time grows with the corpus in proportion, and the model does not grow at all.
"""

from collections.abc import Callable, Sequence

import numpy as np

from pyfeat.corpus.traits import Trait
from pyfeat.pieces import slices
from pyfeat.progress import log
from pynnet.systems import ordinal
from pynnet.systems.arrays import squared_distances
from pynnet.systems.contract import Arrays, Estimates, Examples, Fitted, Fitting
from pynnet.systems.scaling import fit_standardiser, standardised
from pynnet.systems.softening import likeliest_scale, likelihood, softmax
from pynnet.systems.specs import KernelSpec

RIDGES = (1e-3, 3e-4, 1e-4, 3e-5, 1e-5)  # per training utterance
WITHOUT_DEV = {"ridge": 1e-4, "scale": 5.0}
BLOCK = 1024


def fit(spec: KernelSpec, targets: Sequence[Trait], fitting: Fitting) -> Fitted:
    train, dev = fitting.train, fitting.dev
    versions = [train.distorted(copy) for copy in range(spec.copies + 1)]
    arrays = _fit_space(spec, versions, np.random.default_rng(fitting.seed))
    points = [_points(spec, arrays, version) for version in versions]
    on_dev = _likeness(spec, arrays, _points(spec, arrays, dev))
    between = _likeness(spec, arrays, arrays["landmarks"])
    whiten = _whitener(between)
    solvers: dict[bytes, Callable[[np.ndarray], list[np.ndarray]]] = {}
    choices: dict[str, float] = {}
    for trait in targets:
        name, known = trait.name, ~np.isnan(train.truth(trait))
        if not trait.classes:
            arrays[f"{name}.levels"] = ordinal.fit_levels(train.bounds(trait))
        if known.tobytes() not in solvers:  # traits with the same labelled utterances share one
            rows = np.vstack([each[known] for each in points])
            solvers[known.tobytes()] = _solver(spec, arrays, rows, whiten)
        goals = np.tile(_goals(trait, train.where(known), arrays), (len(versions), 1))
        mean = goals.mean(axis=0)
        slopes = dict(zip(RIDGES, solvers[known.tobytes()](goals - mean), strict=True))
        chosen = {key: fitting.kept.get(f"{name}.{key}", v) for key, v in WITHOUT_DEV.items()}
        if (judged := ~np.isnan(dev.truth(trait))).any():
            scores = {ridge: on_dev[judged] @ slope + mean for ridge, slope in slopes.items()}
            chosen = _choose(trait, scores, dev.where(judged), arrays)
            choices |= {f"{name}.{key}": value for key, value in chosen.items()}
        log.info("%s: ridge %g", name, chosen["ridge"])
        scale = chosen["scale"] if trait.classes else 1
        origin = scale * mean
        if trait.classes:
            origin -= spec.balance * np.log(np.where(mean > 0, mean, 1))
        arrays |= {f"{name}.slope": scale * slopes[chosen["ridge"]], f"{name}.origin": origin}
    return Fitted(arrays, choices)


def load(
    spec: KernelSpec, targets: Sequence[Trait], arrays: Arrays, device: str
) -> Callable[[Examples], Estimates]:
    def predict(examples: Examples) -> Estimates:
        parts: dict[str, list[np.ndarray]] = {trait.name: [] for trait in targets}
        for block in examples.blocks(BLOCK):
            likeness = _likeness(spec, arrays, _points(spec, arrays, block))
            for name, own in parts.items():
                own.append(likeness @ arrays[f"{name}.slope"])
        estimates = {}
        for name, classes in ((trait.name, trait.classes) for trait in targets):
            scores = np.concatenate(parts[name]) + arrays[f"{name}.origin"]
            estimates[name] = (
                softmax(scores) if classes else ordinal.median(scores, arrays[f"{name}.levels"])
            )
        return estimates

    return predict


def _joined(spec: KernelSpec, arrays: Arrays, examples: Examples) -> np.ndarray:
    """Each input has its weight's share of the distances, however wide it is."""
    parts = []
    for name, weight in spec.inputs.items():
        rows = standardised(name, examples.vectors([name]), arrays)
        parts.append(rows * (weight / sum(spec.inputs.values()) / rows.shape[1]) ** 0.5)
    return np.hstack(parts)


def _fit_space(spec: KernelSpec, versions: list[Examples], rng: np.random.Generator) -> Arrays:
    arrays: Arrays = {}
    for name in spec.inputs:
        arrays |= fit_standardiser(
            name, (b.vectors([name]) for v in versions for b in v.blocks(BLOCK))
        )
    places = rng.permutation(len(versions) * len(versions[0].utts)).reshape(len(versions), -1)
    drawn = map(Examples.where, versions, places < spec.landmarks)
    sample = np.vstack([_joined(spec, arrays, part) for part in drawn if part.utts])
    axes = (sample.T @ _whitener(sample @ sample.T)[:, : spec.axes]).astype(np.float32)
    return arrays | {"axes": axes, "landmarks": sample @ axes}


def _whitener(products: np.ndarray) -> np.ndarray:
    """The main axes first, without those that only rounding gives."""
    variances, axes = np.linalg.eigh(products.astype(np.float64))
    kept = variances > 1e-6 * variances[-1]
    return np.asarray(axes[:, kept] / np.sqrt(variances[kept]))[:, ::-1]


def _points(spec: KernelSpec, arrays: Arrays, examples: Examples) -> np.ndarray:
    parts = (_joined(spec, arrays, block) @ arrays["axes"] for block in examples.blocks(BLOCK))
    return np.vstack([arrays["landmarks"][:0], *parts])


def _likeness(spec: KernelSpec, arrays: Arrays, points: np.ndarray) -> np.ndarray:
    return np.asarray(np.exp(-spec.gamma * squared_distances(points, arrays["landmarks"])))


def _solver(
    spec: KernelSpec, arrays: Arrays, points: np.ndarray, whiten: np.ndarray
) -> Callable[[np.ndarray], list[np.ndarray]]:
    """From centred goals to their slopes, for each ridge."""
    blocks = slices(len(points), BLOCK)
    parts = (_likeness(spec, arrays, points[block]) for block in blocks)
    products = np.asarray(sum(part.T @ part for part in parts))
    variances, axes = np.linalg.eigh(whiten.T @ products @ whiten)
    basis = whiten @ axes

    def slopes(goals: np.ndarray) -> list[np.ndarray]:
        sums = sum(_likeness(spec, arrays, points[b]).T @ goals[b] for b in blocks)
        along = basis.T @ np.asarray(sums)
        return [basis @ (along / (variances[:, None] + r * len(points))) for r in RIDGES]

    return slopes


def _goals(trait: Trait, labelled: Examples, arrays: Arrays) -> np.ndarray:
    if trait.classes:
        return np.asarray(np.eye(len(trait.classes))[labelled.truth(trait).astype(int)])
    return ordinal.shares_above(labelled.bounds(trait), arrays[f"{trait.name}.levels"])


def _choose(
    trait: Trait, scores: dict[float, np.ndarray], dev: Examples, arrays: Arrays
) -> dict[str, float]:
    """For classes by likelihood, since on few speakers a count of right answers rewards luck."""
    if not trait.classes:
        medians = {k: ordinal.median(v, arrays[f"{trait.name}.levels"]) for k, v in scores.items()}
        errors = {k: abs(v - dev.truth_near(trait, v)).sum() for k, v in medians.items()}
        return {"ridge": min(errors, key=lambda ridge: errors[ridge])}
    truth = dev.truth(trait).astype(int)
    scales = {ridge: likeliest_scale(rows, truth) for ridge, rows in scores.items()}
    ridge = max(scores, key=lambda ridge: likelihood(scales[ridge] * scores[ridge], truth))
    return {"ridge": ridge, "scale": scales[ridge]}
