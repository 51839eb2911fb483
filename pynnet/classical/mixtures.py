"""GMMs over a stream of frames: one per class, as a kind of system, and supervectors for an SVM."""

from collections.abc import Callable, Sequence
from dataclasses import asdict

import numpy as np

from pyfeat.checkpoints import Checkpoints
from pyfeat.corpus.traits import Trait
from pyfeat.device import Device
from pyfeat.gmm.models import DiagGmm
from pyfeat.gmm.scoring import DiagScorer
from pyfeat.gmm.training import BLOCK_FRAMES, TrainingFrames, train_ubm
from pyfeat.gmm.updates import diag_sums, diag_update
from pyfeat.kaldi.models import read_gmm, write_gmm
from pyfeat.pieces import slices
from pynnet.systems.arrays import evenly, prefixed, under
from pynnet.systems.contract import Arrays, Estimates, Examples, Fitted, Fitting
from pynnet.systems.scaling import fit_standardiser, standardised
from pynnet.systems.softening import scale_on_dev, softmax
from pynnet.systems.specs import GmmSpec

MAX_FRAMES = 100  # of an utterance, evenly spread
FRAMES_PER_GAUSSIAN = 100
CLASS_ITERATIONS = 3
RELEVANCE = 4  # the frames that move a mean halfway to their own
BLOCK = 256


def fit_background(stream: str, gaussians: int, fitting: Fitting) -> Arrays:
    """The frames' scale, and a mixture of all speakers, with fewer Gaussians if frames are few."""
    train = fitting.train
    arrays = fit_standardiser("frames", (train.frames(stream, utt) for utt in train.utts))
    frames = TrainingFrames.of(dict(zip(train.utts, _frames(stream, arrays, train), strict=True)))
    gmm = train_ubm(
        frames,
        max(1, min(gaussians, frames.total // FRAMES_PER_GAUSSIAN)),
        False,
        fitting.seed,
        Device(threads=1),
        Checkpoints(fitting.scratch / stream, write_gmm, read_gmm),
    )
    return arrays | prefixed("gmm.", asdict(gmm))


def supervectors(stream: str, background: Arrays, examples: Examples) -> np.ndarray:
    """How far each utterance moves the background's means (Campbell et al., 2006), and weights.

    Where classes have Gaussians of their own, as after a bottleneck, only the weights move.
    """
    gmm = DiagGmm(**under("gmm.", background))
    scorer, rows = DiagScorer(gmm, Device(threads=1)), []
    for frames in _frames(stream, background, examples):
        counts, sums, _ = np.hsplit(scorer.moments(frames)[0], [1, 1 + frames.shape[1]])
        shifts = (sums - counts * gmm.means) / (counts + RELEVANCE)
        rows.append(np.hstack([shifts, counts / len(frames)]).ravel())
    return np.array(rows, np.float32)


def fit(spec: GmmSpec, targets: Sequence[Trait], fitting: Fitting) -> Fitted:
    """Each class starts from the background, so that a small one is still a sound model."""
    (stream,), device = spec.inputs, Device(threads=1)
    choices: dict[str, float] = {}
    arrays = fit_background(stream, spec.gaussians, fitting)
    for trait in targets:
        truth = fitting.train.truth(trait)
        for index in np.unique(truth[~np.isnan(truth)]).astype(int):
            frames = np.vstack(_frames(stream, arrays, fitting.train.where(truth == index)))
            gmm = DiagGmm(**under("gmm.", arrays))
            for _ in range(CLASS_ITERATIONS):
                blocks = (frames[block] for block in slices(len(frames), BLOCK_FRAMES))
                gmm, _ = diag_update(gmm, diag_sums(gmm, blocks, device))
            arrays |= prefixed(f"class.{trait.name}.{index}.", asdict(gmm))
        choices |= scale_on_dev(trait, _scores(stream, trait, arrays, fitting.dev), fitting)
    return Fitted(arrays | {k: np.array(v) for k, v in choices.items()}, choices, spec.sources)


def load(
    spec: GmmSpec, targets: Sequence[Trait], arrays: Arrays, device: str
) -> Callable[[Examples], Estimates]:
    return lambda examples: {
        t.name: softmax(arrays[f"{t.name}.scale"] * _scores(spec.inputs[0], t, arrays, examples))
        for t in targets
    }


def _frames(stream: str, scalers: Arrays, examples: Examples) -> list[np.ndarray]:
    whole = (examples.frames(stream, utt) for utt in examples.utts)
    sampled = (frames[evenly(len(frames), min(len(frames), MAX_FRAMES))] for frames in whole)
    return [standardised("frames", frames, scalers) for frames in sampled]


def _scores(stream: str, trait: Trait, arrays: Arrays, examples: Examples) -> np.ndarray:
    """Each class's mean log-likelihood per frame."""
    device, scores = Device(threads=1), np.full((len(examples.utts), len(trait.classes)), -np.inf)
    models = {k: under(f"class.{trait.name}.{k}.", arrays) for k in range(len(trait.classes))}
    scorers = {k: DiagScorer(DiagGmm(**model), device) for k, model in models.items() if model}
    for block, part in zip(slices(len(scores), BLOCK), examples.blocks(BLOCK), strict=True):
        parts = _frames(stream, arrays, part)
        frames, counts = np.vstack(parts), np.array(list(map(len, parts)))
        for index, scorer in scorers.items():
            sums = np.add.reduceat(scorer.likelihoods(frames), counts.cumsum() - counts)
            scores[block, index] = sums / counts
    return scores
