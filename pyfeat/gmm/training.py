"""Train a UBM on the schedule of Kaldi's speaker recognition recipes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from pyfeat.checkpoints import Checkpoints
from pyfeat.device import Device, batches, slices
from pyfeat.gmm.models import DiagGmm, Gmm
from pyfeat.gmm.updates import MIN_VARIANCE, diag_iteration, full_iteration, split_heaviest
from pyfeat.progress import Progress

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
    total: int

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

    def blocks(self, wanted: int, size: int) -> Iterator[np.ndarray]:
        """Every fifth frame, as in Kaldi, or more of them where that gives fewer than `wanted`."""
        stride = max(1, min(MAX_STRIDE, self.total // wanted))
        for batch in batches((frames[::stride] for frames in self.stream.values()), size, len):
            yield np.concatenate(batch)


def train_ubm(
    frames: TrainingFrames,
    gaussians: int,
    full_covariance: bool,
    seed: int,
    device: Device,
    checkpoints: Checkpoints[Gmm],
) -> Gmm:
    """The history records each model's log-likelihood per frame, and its phase.

    Phase 1 sees a sample of frames, phase 2 the corpus, and phase 3 has full covariances.
    """
    phases = [1] * SAMPLE_ITERATIONS + [2] * CORPUS_ITERATIONS
    phases += [3] * FULL_ITERATIONS * full_covariance
    progress = Progress("UBM iterations", len(phases), checkpoints.finished)
    sample = frames.sample(np.random.default_rng([seed, 0]))
    sizes = np.linspace(max(1, gaussians // 2), gaussians, SAMPLE_ITERATIONS // 2 + 1).astype(int)
    gmm = checkpoints.resume(lambda: _first_gmm(sample, sizes[0], np.random.default_rng([seed, 1])))
    for index in range(checkpoints.finished, len(phases)):
        if phases[index] == 1:
            blocks = (sample[block] for block in slices(len(sample), BLOCK_FRAMES))
            gmm, objective = diag_iteration(gmm.diagonal(), blocks, device)
            size = sizes[min(index + 1, len(sizes) - 1)]
            gmm = split_heaviest(gmm, size, np.random.default_rng([seed, 2, index]))
        elif phases[index] == 2:
            corpus = frames.blocks(gaussians * DIAG_FRAMES_PER_GAUSSIAN, BLOCK_FRAMES)
            gmm, objective = diag_iteration(gmm.diagonal(), corpus, device)
        else:
            corpus = frames.blocks(gaussians * FULL_FRAMES_PER_GAUSSIAN, FULL_BLOCK_FRAMES)
            gmm, objective = full_iteration(gmm.full(), corpus, device)
        checkpoints.save(gmm, phase=phases[index], objective=float(objective))
        progress.advance()
    return gmm


def _first_gmm(sample: np.ndarray, gaussians: int, rng: np.random.Generator) -> DiagGmm:
    means = sample[rng.choice(len(sample), gaussians, replace=False)].astype(np.float64)
    variance = np.maximum(sample[::MAX_STRIDE].var(axis=0, dtype=np.float64), MIN_VARIANCE)
    return DiagGmm.of(np.full(gaussians, 1 / gaussians), means, np.tile(variance, (gaussians, 1)))
