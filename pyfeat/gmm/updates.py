"""One EM iteration of a GMM, with Kaldi's floors, and growth by splitting."""

from collections.abc import Iterable

import numpy as np

from pyfeat.device import Device
from pyfeat.gmm.models import DiagGmm, FullGmm, floor_eigenvalues
from pyfeat.gmm.moments import Moments, moment_table
from pyfeat.gmm.scoring import NEGLIGIBLE_POSTERIOR, DiagScorer, FullScorer
from pyfeat.sharing import Sums

MIN_WEIGHT = 1e-4
MIN_VARIANCE = 1e-3
MIN_DIAG_COUNT = 10
MIN_FULL_COUNT = 100
MAX_CONDITION = 1e4
SPLIT_DEVIATIONS = 0.1


def diag_sums(gmm: DiagGmm, blocks: Iterable[np.ndarray], device: Device) -> Sums:
    parts = device.stream(DiagScorer(gmm, device).moments, blocks)
    return _added(np.zeros((len(gmm.weights), 1 + 2 * gmm.linear.shape[1])), parts)


def diag_update(gmm: DiagGmm, total: Sums) -> tuple[DiagGmm, float]:
    """The next model, and this one's log-likelihood per frame."""
    table, likelihood = total["table"], total["likelihood"]
    counts = table[:, 0]
    weights, fed = _weights(counts, MIN_DIAG_COUNT)
    means, variances = gmm.means.copy(), gmm.variances.copy()
    sums, totals = table[fed, 1:], counts[fed, None]
    means[fed], squares = np.hsplit(sums / totals, 2)
    variances[fed] = np.maximum(squares - means[fed] ** 2, MIN_VARIANCE)
    return DiagGmm.of(weights, means, variances), likelihood / counts.sum()


def full_sums(gmm: FullGmm, blocks: Iterable[np.ndarray], device: Device) -> Sums:
    scorer = FullScorer(gmm, device)

    def accumulate(frames: np.ndarray) -> tuple[np.ndarray, float]:
        posteriors, likelihood = scorer.selected_posteriors(frames)
        kept = posteriors.where(posteriors.values > NEGLIGIBLE_POSTERIOR).normalised()
        return moment_table(frames, kept, len(gmm.weights), device), likelihood

    return _added(Moments.zeros(*gmm.linear.shape).table, device.stream(accumulate, blocks))


def full_update(gmm: FullGmm, total: Sums) -> tuple[FullGmm, float]:
    moments, likelihood = Moments(total["table"]), total["likelihood"]
    weights, fed = _weights(moments.counts, MIN_FULL_COUNT)
    means, covariances = gmm.means.copy(), gmm.covariances.copy()
    means[fed] = moments.sums[fed] / moments.counts[fed, None]
    squares = moments.scatter[fed] / moments.counts[fed, None, None]
    centred = squares - means[fed, :, None] * means[fed, None, :]
    covariances[fed] = floor_eigenvalues(centred, MIN_VARIANCE, 1 / MAX_CONDITION)
    return FullGmm.of(weights, means, covariances), likelihood / moments.counts.sum()


def _added(table: np.ndarray, parts: Iterable[tuple[np.ndarray, float]]) -> Sums:
    likelihood = 0.0
    for part, part_likelihood in parts:
        table += part
        likelihood += part_likelihood
    return {"table": table, "likelihood": likelihood}


def _weights(counts: np.ndarray, min_count: float) -> tuple[np.ndarray, np.ndarray]:
    """New weights, and which Gaussians have enough frames to move."""
    shares = counts / counts.sum()
    weights = np.maximum(shares, MIN_WEIGHT / 10)  # a starved Gaussian may yet come back
    return weights / weights.sum(), (counts > min_count) & (shares > MIN_WEIGHT)


def split_heaviest(gmm: DiagGmm, gaussians: int, rng: np.random.Generator) -> DiagGmm:
    have = len(gmm.weights)
    if have >= gaussians:
        return gmm
    weights, means, variances = (
        np.resize(part, (gaussians, *part.shape[1:]))
        for part in (gmm.weights, gmm.means, gmm.variances)
    )
    for new in range(have, gaussians):
        old = weights[:new].argmax()
        shift = SPLIT_DEVIATIONS * np.sqrt(variances[old]) * rng.standard_normal(means.shape[1])
        weights[old] = weights[new] = weights[old] / 2
        means[new], means[old] = means[old] + shift, means[old] - shift
        variances[new] = variances[old]
    return DiagGmm.of(weights, means, variances)
