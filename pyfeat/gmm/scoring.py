"""Frames against Gaussians: likelihoods, and sparse posteriors pruned as Kaldi prunes them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pyfeat.device import Array, Device
from pyfeat.gmm.models import DiagGmm, FullGmm, Gmm

SELECTED = 20
MIN_POSTERIOR = 0.025
NEGLIGIBLE_POSTERIOR = 1e-5  # in training; about 25 Gaussians of a frame are above it
TILE_SCORES = 1 << 18  # a tile of scores stays in the processor's cache
MIN_TILE_FRAMES = 256
LOWEST_LOG_RATIO = -50.0  # keeps out denormal numbers, which are slow


@dataclass(frozen=True)
class Posteriors:
    """The non-zero entries of a frames x Gaussians matrix, in the order of the frames."""

    frames: np.ndarray
    gaussians: np.ndarray
    values: np.ndarray

    def where(self, kept: np.ndarray) -> "Posteriors":
        return Posteriors(self.frames[kept], self.gaussians[kept], self.values[kept])

    def frame_sums(self) -> np.ndarray:
        """For each entry, the sum over its frame."""
        return np.asarray(
            np.take(np.bincount(self.frames, self.values).astype(np.float32), self.frames)
        )

    def normalised(self) -> "Posteriors":
        return Posteriors(self.frames, self.gaussians, self.values / self.frame_sums())


def runs_by_gaussian(gaussians: np.ndarray) -> tuple[np.ndarray, list[tuple[int, slice]]]:
    """An order that sorts the entries by Gaussian, and each Gaussian's place in that order."""
    order = np.argsort(gaussians.astype(np.uint16), kind="stable")  # a radix sort
    counts = np.bincount(gaussians)
    ends = np.cumsum(counts)
    return order, [
        (g, slice(ends[g] - counts[g], ends[g])) for g in np.flatnonzero(counts).tolist()
    ]


class DiagScorer:
    def __init__(self, gmm: DiagGmm, device: Device) -> None:
        self.device = device
        self.coefficients = device.put(
            np.vstack([gmm.constants, gmm.linear.T, -0.5 * gmm.precisions.T])
        )

    def tiles(self, frames: Array) -> Iterator[tuple[int, Array, Array]]:
        """Per tile: its first frame, the rows [1, x, x^2] and their log-likelihoods."""
        xp, (width, gaussians) = self.device.xp, self.coefficients.shape
        dim = frames.shape[1]
        for tile in self.device.tiles(len(frames), max(MIN_TILE_FRAMES, TILE_SCORES // gaussians)):
            powers = self.device.empty(tile.stop - tile.start, width)
            powers[:, 0] = 1
            powers[:, 1 : 1 + dim] = frames[tile]
            xp.square(frames[tile], out=powers[:, 1 + dim :])
            yield tile.start, powers, powers @ self.coefficients

    def _near_best(self, scores: Array, least: float) -> tuple[Array, Array, Array, Array]:
        """Each frame's best score; and the frames, Gaussians and ratios to it above `least`."""
        xp, gaussians = self.device.xp, scores.shape[1]
        best = xp.amax(scores, axis=1)
        (hits,) = xp.where((scores > best[:, None] + math.log(least)).ravel())
        rows = hits // gaussians
        return best, rows, hits - rows * gaussians, xp.exp(scores.ravel()[hits] - best[rows])

    def moments(self, frames: np.ndarray) -> tuple[np.ndarray, float]:
        """Rows [count, sum of x, sum of x^2] per Gaussian, and the summed log-likelihood."""
        device = self.device
        sums, likelihood = device.zeros(*self.coefficients.T.shape), 0.0
        for _, powers, scores in self.tiles(device.put(frames)):
            best, *entries = self._near_best(scores, NEGLIGIBLE_POSTERIOR)
            ratios = device.sparse(*entries, shape=scores.shape)
            totals = ratios.sum(axis=1)
            powers /= totals[:, None]
            sums += ratios.T @ powers
            likelihood += float((best + device.xp.log(totals)).sum())
        return device.get(sums).astype(np.float64), likelihood

    def likelihoods(self, frames: np.ndarray) -> np.ndarray:
        """The log-likelihood of each frame."""
        xp, parts = self.device.xp, []
        for _, _, scores in self.tiles(self.device.put(frames)):
            best = xp.amax(scores, axis=1)
            ratios = xp.exp(xp.clip(scores - best[:, None], LOWEST_LOG_RATIO, None))
            parts.append(self.device.get(best + xp.log(xp.einsum("tg->t", ratios))))
        return np.concatenate(parts)

    def posteriors(self, frames: np.ndarray) -> Posteriors:
        """As gmm-global-get-post: prune against the best, keep the top, prune against their sum."""
        device, parts = self.device, []
        for start, _, scores in self.tiles(device.put(frames)):
            _, rows, *rest = self._near_best(scores, MIN_POSTERIOR)
            parts.append([device.get(each) for each in (rows + start, *rest)])
        return _pruned(_keep_top(Posteriors(*map(np.concatenate, zip(*parts, strict=True)))))

    def select(self, frames: Array) -> np.ndarray:
        """The likeliest Gaussians of each frame."""
        count = min(SELECTED, self.coefficients.shape[1])
        tiles = self.tiles(frames)
        return np.concatenate([self.device.largest(scores, count) for _, _, scores in tiles])


class FullScorer:
    """Scores each frame only on the Gaussians that the diagonal form of the model selects."""

    def __init__(self, gmm: FullGmm, device: Device) -> None:
        self.device = device
        self.selector = DiagScorer(gmm.diagonal(), device)
        self.constants = gmm.constants
        self.linear, self.quadratic = device.put(gmm.linear), device.put(-0.5 * gmm.precisions)

    def selected_posteriors(self, frames: np.ndarray) -> tuple[Posteriors, float]:
        """Posteriors over the selected Gaussians, and the summed log-likelihood."""
        device = self.device
        on_device = device.put(frames)
        selected = self.selector.select(on_device)
        order, runs = runs_by_gaussian(selected.ravel())
        rows = device.indices(order // selected.shape[1])
        in_order = device.empty(len(order))
        for gaussian, run in runs:
            x = on_device[rows[run]]
            slopes = x @ self.quadratic[gaussian] + self.linear[gaussian]
            in_order[run] = device.xp.einsum("td,td->t", slopes, x)
        scores = self.constants[selected]
        scores.ravel()[order] += device.get(in_order)
        best = scores.max(axis=1, keepdims=True)
        ratios = np.exp(np.maximum(scores - best, LOWEST_LOG_RATIO))
        likelihood = float((best.ravel() + np.log(ratios.sum(axis=1))).sum(dtype=np.float64))
        frame_of_entry = np.repeat(np.arange(len(frames)), selected.shape[1])
        return Posteriors(frame_of_entry, selected.ravel(), ratios.ravel()).normalised(), likelihood

    def posteriors(self, frames: np.ndarray) -> Posteriors:
        """As fgmm-global-gselect-to-post."""
        return _pruned(self.selected_posteriors(frames)[0])


def scorer(gmm: Gmm, device: Device) -> DiagScorer | FullScorer:
    return DiagScorer(gmm, device) if isinstance(gmm, DiagGmm) else FullScorer(gmm, device)


def _keep_top(entries: Posteriors) -> Posteriors:
    crowded = np.flatnonzero(np.bincount(entries.frames)[entries.frames] > SELECTED)
    ranked = crowded[np.lexsort((-entries.values[crowded], entries.frames[crowded]))]
    frames = entries.frames[ranked]
    kept = np.ones(len(entries.frames), bool)
    kept[ranked] = np.arange(len(ranked)) - np.searchsorted(frames, frames) < SELECTED
    return entries.where(kept)


def _pruned(entries: Posteriors) -> Posteriors:
    # The best of at most 20 holds at least 0.05 of their sum, so no frame is left empty.
    return entries.where(entries.values >= MIN_POSTERIOR * entries.frame_sums()).normalised()
