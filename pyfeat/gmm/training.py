"""Train a UBM on the schedule of Kaldi's speaker recognition recipes."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np

from pyfeat.checkpoints import Checkpoints
from pyfeat.device import Device
from pyfeat.gmm.models import DiagGmm, Gmm
from pyfeat.gmm.updates import (
    MIN_VARIANCE,
    diag_sums,
    diag_update,
    full_sums,
    full_update,
    split_heaviest,
)
from pyfeat.pieces import batches, slices
from pyfeat.progress import Progress
from pyfeat.sharing import ALONE, Sharing, Sums

type _Summing[Model] = Callable[[Model, Iterable[np.ndarray], Device], Sums]

SAMPLE_FRAMES = 500_000
SAMPLE_ITERATIONS = 20  # the mixture grows to its size during the first half of them
CORPUS_ITERATIONS = 4
FULL_ITERATIONS = 4
MAX_STRIDE = 5
DIAG_FRAMES_PER_GAUSSIAN = 400
FULL_FRAMES_PER_GAUSSIAN = 2000
BLOCK_FRAMES = 8192
FULL_BLOCK_FRAMES = 32768  # long enough for one product per Gaussian to pay


@dataclass(frozen=True)
class TrainingFrames:
    stream: Mapping[str, np.ndarray]
    lengths: Mapping[str, int]

    @classmethod
    def of(cls, stream: Mapping[str, np.ndarray]) -> "TrainingFrames":
        return cls(stream, {utt: len(frames) for utt, frames in stream.items()})

    @cached_property
    def total(self) -> int:
        return sum(self.lengths.values())

    def sample(self, rng: np.random.Generator) -> np.ndarray:
        """Up to SAMPLE_FRAMES frames, drawn evenly from all utterances."""
        picks = np.sort(rng.choice(self.total, min(self.total, SAMPLE_FRAMES), replace=False))
        sample = np.empty((len(picks), next(iter(self.stream.values())).shape[1]), np.float32)
        start = 0
        for frames in self.stream.values():
            first, last = np.searchsorted(picks, [start, start + len(frames)])
            sample[first:last] = frames[picks[first:last] - start]
            start += len(frames)
        return sample

    def blocks(self, wanted: int, size: int) -> list[Callable[[], np.ndarray]]:
        """Every fifth frame, as in Kaldi, or more of them where that gives fewer than `wanted`."""
        stride = max(1, min(MAX_STRIDE, self.total // wanted))

        def read(utts: list[str]) -> np.ndarray:
            return np.concatenate([self.stream[utt][::stride] for utt in utts])

        groups = batches(self.stream, size, lambda utt: -(-self.lengths[utt] // stride))
        return [partial(read, utts) for utts in groups]


def train_ubm(
    frames: TrainingFrames,
    gaussians: int,
    full_covariance: bool,
    seed: int,
    device: Device,
    checkpoints: Checkpoints[Gmm],
    sharing: Sharing = ALONE,
) -> Gmm:
    """The history records each model's log-likelihood per frame, and its phase.

    Phase 1 sees a sample of frames, phase 2 the corpus, and phase 3 has full covariances.
    """
    phases = [1] * SAMPLE_ITERATIONS + [2] * CORPUS_ITERATIONS
    phases += [3] * FULL_ITERATIONS * full_covariance
    progress = Progress("UBM iterations", len(phases), checkpoints.finished)
    sample = cache(lambda: frames.sample(np.random.default_rng([seed, 0])))
    sizes = np.linspace(max(1, gaussians // 2), gaussians, SAMPLE_ITERATIONS // 2 + 1).astype(int)
    rng = np.random.default_rng([seed, 1])
    gmm = checkpoints.resume(lambda: _first_gmm(sample(), sizes[0], rng))

    def over_corpus[Model](sums: _Summing[Model], gmm: Model, each: int, size: int) -> Sums:
        blocks, name = frames.blocks(gaussians * each, size), f"iteration{checkpoints.finished + 1}"
        return sharing.total(
            name, len(blocks), lambda span: sums(gmm, (read() for read in blocks[span]), device)
        )

    for index in range(checkpoints.finished, len(phases)):
        if phases[index] == 1:
            blocks = (sample()[block] for block in slices(len(sample()), BLOCK_FRAMES))
            gmm, objective = diag_update(gmm.diagonal(), diag_sums(gmm.diagonal(), blocks, device))
            size = sizes[min(index + 1, len(sizes) - 1)]
            gmm = split_heaviest(gmm, size, np.random.default_rng([seed, 2, index]))
        elif phases[index] == 2:
            total = over_corpus(diag_sums, gmm.diagonal(), DIAG_FRAMES_PER_GAUSSIAN, BLOCK_FRAMES)
            gmm, objective = diag_update(gmm.diagonal(), total)
        else:
            total = over_corpus(full_sums, gmm.full(), FULL_FRAMES_PER_GAUSSIAN, FULL_BLOCK_FRAMES)
            gmm, objective = full_update(gmm.full(), total)
        checkpoints.save(gmm, phase=phases[index], objective=float(objective))
        progress.advance()
    return gmm


def _first_gmm(sample: np.ndarray, gaussians: int, rng: np.random.Generator) -> DiagGmm:
    means = sample[rng.choice(len(sample), gaussians, replace=False)].astype(np.float64)
    variance = np.maximum(sample[::MAX_STRIDE].var(axis=0, dtype=np.float64), MIN_VARIANCE)
    return DiagGmm.of(np.full(gaussians, 1 / gaussians), means, np.tile(variance, (gaussians, 1)))
