"""The baseline: centring, length normalisation, then LDA and cosine, or ridge for a number."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pyfeat.corpus.traits import Trait
from pyfeat.progress import log
from pynnet.scoring.metrics import selection_error
from pynnet.systems.arrays import length_normalised, prefixed, speaker_folds, under
from pynnet.systems.contract import Arrays, Estimates, Examples, Fitted, Fitting
from pynnet.systems.softening import likeliest_scale, softmax
from pynnet.systems.specs import LinearSpec

SHRINKAGES = (0.9, 0.8, 0.7, 0.6, 0.5, 0.3, 0.1, 0.03, 0.01)  # the identity's share
MIN_DEV_SPEAKERS = 10
FOLDS = 5


class Labelled(NamedTuple):
    vectors: np.ndarray
    truth: np.ndarray
    speakers: np.ndarray


def fit(spec: LinearSpec, targets: Sequence[Trait], fitting: Fitting) -> Fitted:
    centre = fitting.train.vectors(spec.inputs).mean(axis=0, dtype=np.float64)

    def labelled(examples: Examples, trait: Trait) -> Labelled:
        truth = examples.truth(trait)
        known = ~np.isnan(truth)
        vectors = examples.vectors(spec.inputs).reshape(-1, len(centre))[known]
        speakers = examples.unit_column()
        return Labelled(length_normalised(vectors - centre), truth[known], speakers[known])

    arrays = {"centre": centre}
    choices: dict[str, float] = {}
    for trait in targets:
        train, prefix = labelled(fitting.train, trait), f"{trait.name}."
        models = dict(zip(SHRINKAGES, _models(trait, train.vectors, train.truth), strict=True))
        chosen = under(prefix, fitting.kept) or _choose(
            trait, list(models.values()), train, labelled(fitting.dev, trait)
        )
        log.info("%s: shrinkage %g", trait.name, chosen["shrinkage"])
        model = models[chosen["shrinkage"]] | {"scale": np.array(chosen.get("scale", 1))}
        arrays |= prefixed(prefix, model)
        choices |= prefixed(prefix, chosen)
    return Fitted(arrays, choices)


def load(
    spec: LinearSpec, targets: Sequence[Trait], arrays: Arrays, device: str
) -> Callable[[Examples], Estimates]:
    def predict(examples: Examples) -> Estimates:
        vectors = length_normalised(examples.vectors(spec.inputs) - arrays["centre"])
        estimates = {}
        for trait in targets:
            model = under(f"{trait.name}.", arrays)
            scores = _scores(model, vectors)
            estimates[trait.name] = softmax(model["scale"] * scores) if trait.classes else scores
        return estimates

    return predict


def _choose(
    trait: Trait, models: Sequence[Arrays], train: Labelled, dev: Labelled
) -> dict[str, float]:
    """Shrinkage and the probabilities' scale come from dev or, if it is too small, from folds.

    Dev is the better judge: the extractor has seen the training speakers, whose i-vectors are
    therefore unlike those of new speakers.
    """
    if len(set(dev.speakers)) >= MIN_DEV_SPEAKERS:
        held_out, truth = np.array([_scores(model, dev.vectors) for model in models]), dev.truth
    else:
        held_out, truth = _out_of_fold_scores(trait, train), train.truth
    best = int(np.argmin([selection_error(trait, scores, truth) for scores in held_out]))
    chosen = {"shrinkage": SHRINKAGES[best]}
    if trait.classes:
        chosen["scale"] = likeliest_scale(held_out[best], truth.astype(int))
    return chosen


def _out_of_fold_scores(trait: Trait, train: Labelled) -> np.ndarray:
    vectors, truth, speakers = train
    folds = speaker_folds(speakers, truth, FOLDS)
    shape = (len(truth), len(trait.classes)) if trait.classes else (len(truth),)
    held_out = np.zeros((len(SHRINKAGES), *shape))
    for fold in np.unique(folds):
        inside = folds == fold
        if not inside.all():
            models = _models(trait, vectors[~inside], truth[~inside])
            held_out[:, inside] = [_scores(model, vectors[inside]) for model in models]
    return held_out


def _models(trait: Trait, vectors: np.ndarray, truth: np.ndarray) -> Iterator[Arrays]:
    """One model for each shrinkage."""
    classes = truth.astype(int) if trait.classes else np.zeros(len(truth), int)
    seen, rows = np.unique(classes, return_inverse=True)
    means = np.array([vectors[classes == index].mean(axis=0) for index in seen])
    residuals = vectors - means[rows]
    variances, axes = np.linalg.eigh(residuals.T @ residuals / len(vectors))
    # Halfway between the classes, so that a large class does not pull the boundary its way.
    origin = means.mean(axis=0)
    for shrinkage in SHRINKAGES:
        shrunk = (1 - shrinkage) * variances + shrinkage * max(variances.mean(), 1e-12)
        whiten = axes / np.sqrt(shrunk)
        if not trait.classes:
            slope = whiten @ ((truth - truth.mean()) @ residuals @ whiten) / len(vectors)
            yield {
                "origin": origin,
                "projection": (1 - shrinkage) * slope,
                "mean": np.array(truth.mean()),
            }
            continue
        directions = np.linalg.svd((means - origin) @ whiten, full_matrices=False).Vh[
            : len(seen) - 1
        ]
        projection = whiten @ directions.T
        projected = _direction((vectors - origin) @ projection)
        class_means = np.zeros((len(trait.classes), len(directions)))
        class_means[seen] = _unit(
            np.array([projected[rows == k].mean(axis=0) for k in range(len(seen))])
        )
        present = np.isin(np.arange(len(trait.classes)), seen)
        yield {"origin": origin, "projection": projection, "means": class_means, "present": present}


def _scores(model: Arrays, vectors: np.ndarray) -> np.ndarray:
    projected = (vectors - model["origin"]) @ model["projection"]
    if projected.ndim == 1:
        return np.asarray(projected + model["mean"])
    return np.asarray(np.where(model["present"], _direction(projected) @ model["means"].T, -np.inf))


def _direction(projected: np.ndarray) -> np.ndarray:
    """Two classes give one dimension, where every cosine is 1 or -1; so it keeps its length."""
    return _unit(projected) if projected.shape[1] > 1 else projected


def _unit(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12))
