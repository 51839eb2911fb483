"""The extractor's M-step, as in Kaldi: projections, residual covariances, then the prior."""

import numpy as np

from pyfeat.device import Device
from pyfeat.gmm.models import LOG_2PI, floor_eigenvalues, symmetric_inverse
from pyfeat.gmm.moments import Moments
from pyfeat.ivector.accumulation import Accumulators
from pyfeat.ivector.extractor import TILE_GAUSSIANS, Extractor
from pyfeat.ivector.packed import TILE_MATRICES, Factors
from pyfeat.pieces import slices

MIN_COUNT = 100
# A Gaussian that few utterances touch has a nearly singular regression. Kaldi caps its condition
# number at 1e4; adding this share of the diagonal does the same job without an eigensolver.
RIDGE = 1e-4
VARIANCE_FLOOR = 0.1  # of the mean covariance
MAX_FLOOR_CONDITION = 1e4
MIN_PRIOR_VARIANCE = 1e-7


def update(extractor: Extractor, sums: Accumulators, moments: Moments) -> float:
    """Improve `extractor` in place, and return its log-likelihood per frame before that."""
    residual_sums, scatter = _about(extractor.means, moments)
    objective = _log_likelihood(extractor, moments.counts, scatter) + sums.evidence
    fed = np.flatnonzero(moments.counts >= MIN_COUNT)
    if len(fed):
        explained = _update_projections(extractor, sums, moments.counts, residual_sums, fed)
        _update_precisions(extractor, scatter[fed] - explained, moments.counts, fed, sums.device)
    _update_prior(extractor, sums)
    return float(objective / moments.counts.sum())


def _about(means: np.ndarray, moments: Moments) -> tuple[np.ndarray, np.ndarray]:
    """The sums and the scatter of the frames, about `means`."""
    sums = moments.sums - moments.counts[:, None] * means
    scatter = moments.scatter - moments.sums[:, :, None] * means[:, None, :]
    scatter -= means[:, :, None] * sums[:, None, :]
    return sums, scatter


def _log_likelihood(extractor: Extractor, counts: np.ndarray, scatter: np.ndarray) -> float:
    """Of the aligned frames, before any adapting to utterances."""
    precisions = extractor.precisions.astype(np.float64)
    normalisers = np.linalg.slogdet(precisions)[1] - precisions.shape[1] * LOG_2PI
    return float(counts @ normalisers - np.vdot(precisions, scatter)) / 2


def _update_projections(
    extractor: Extractor,
    sums: Accumulators,
    counts: np.ndarray,
    residual_sums: np.ndarray,
    fed: np.ndarray,
) -> np.ndarray:
    """Regress each Gaussian's frames on w. Returns the scatter that this explains.

    Column 0 of a projection is both the slope along w0 and, times the offset, the mean. So the
    regression is on v = w + offset e0, of the frames less their old mean, which is a target of
    the same form up to -mean w0 / offset.
    """
    device, offset = sums.device, extractor.prior_offset
    means = extractor.means

    def solve(tile: slice) -> np.ndarray:
        chosen = fed[tile]
        on_device = device.indices(chosen)
        count, first = device.put(counts[chosen]), sums.first[on_device]
        second, cross = sums.second[on_device], sums.cross[on_device]
        _, top = next(sums.packing.panels(second))
        w0_moments = device.empty(*first.shape)  # sum of N w0 w'
        w0_moments[:] = top[:, 0]
        top[:, 0] += offset * first
        top[:, :, 0] += offset * first[:, : top.shape[1]]
        top[:, 0, 0] += offset**2 * count
        # The target is x - mean - slope w0, with slope = mean / offset.
        slope, total = device.put(means[chosen] / offset), device.put(residual_sums[chosen])
        shared = cross[:, :, :1] * slope[:, None, :]
        own = slope[:, :, None] * slope[:, None, :] * w0_moments[:, :1, None]
        cross -= slope[:, :, None] * w0_moments[:, None, :]
        cross[:, :, 0] += offset * (total - slope * first[:, :1])
        ridge = sums.packing.raise_diagonal(second, RIDGE, device)
        change = Factors(second, sums.packing, device).solve(cross)
        explained = change @ (cross + change * ridge[:, None]).mT + shared + shared.mT - own
        change[:, :, 0] += slope
        extractor.projections[chosen] = device.get(change)
        return device.get(explained)

    return np.concatenate(device.map(solve, device.tiles(len(fed), TILE_MATRICES)))


def _update_precisions(
    extractor: Extractor, scatter: np.ndarray, counts: np.ndarray, fed: np.ndarray, device: Device
) -> None:
    mean = scatter.sum(axis=0) / counts[fed].sum()
    floor = floor_eigenvalues(VARIANCE_FLOOR * (mean + mean.T) / 2, 0, 1 / MAX_FLOOR_CONDITION)
    root = np.linalg.cholesky(floor)
    whiten = np.linalg.inv(root)

    def floor_and_invert(tile: slice) -> None:
        covariances = (scatter[tile] + scatter[tile].mT) / (2 * counts[fed[tile], None, None])
        lifted = floor_eigenvalues(whiten @ covariances @ whiten.T, 1)
        extractor.precisions[fed[tile]] = symmetric_inverse(root @ lifted @ root.T)

    device.map(floor_and_invert, slices(len(fed), TILE_GAUSSIANS))


def _update_prior(extractor: Extractor, sums: Accumulators) -> None:
    """Minimum divergence: turn the space so that the training i-vectors follow the prior."""
    device, dim = sums.device, extractor.dim
    second = device.empty(1, dim, dim)
    sums.packing.unpack(sums.second[-1:], second)
    mean = device.get(sums.first[-1]).astype(np.float64) / sums.utterances
    covariance = device.get(second[0]).astype(np.float64) / sums.utterances - np.outer(mean, mean)
    mean[0] += extractor.prior_offset
    variances, axes = np.linalg.eigh(covariance)
    deviations = np.sqrt(np.maximum(variances, MIN_PRIOR_VARIANCE))
    whitened_mean = mean @ axes / deviations
    offset = float(np.linalg.norm(whitened_mean))
    basis = (axes * deviations) @ _reflection(whitened_mean / offset)
    # Dimensions 1 and up are free to rotate; order them by how much they move the means.
    _, rotation = np.linalg.eigh(basis[:, 1:].T @ _mean_quadratic(extractor, device) @ basis[:, 1:])
    basis[:, 1:] = basis[:, 1:] @ rotation[:, ::-1]
    on_device = device.put(basis)

    def turn(tile: slice) -> None:
        projections = extractor.projections[tile].reshape(-1, dim)
        projections[:] = device.get(device.put(projections) @ on_device)

    device.map(turn, device.tiles(len(extractor.weights), TILE_GAUSSIANS))
    extractor.prior_offset = offset


def _reflection(direction: np.ndarray) -> np.ndarray:
    """An orthogonal matrix whose first column is the unit vector `direction`."""
    sign = -1.0 if direction[0] > 0 else 1.0  # the sign that avoids cancellation
    normal = np.eye(len(direction))[0] - sign * direction
    mirror = np.eye(len(direction)) - 2 * np.outer(normal, normal) / (normal @ normal)
    return np.asarray(sign * mirror)


def _mean_quadratic(extractor: Extractor, device: Device) -> np.ndarray:
    """The weighted mean of M' P M."""

    def part(tile: slice) -> np.ndarray:
        projections = device.put(extractor.projections[tile])
        precisions = extractor.precisions[tile] * extractor.weights[tile, None, None]
        weighted = (device.put(precisions) @ projections).reshape(-1, extractor.dim)
        return device.get(projections.reshape(-1, extractor.dim).T @ weighted).astype(np.float64)

    return np.asarray(
        sum(device.stream(part, device.tiles(len(extractor.weights), TILE_GAUSSIANS)))
    )
