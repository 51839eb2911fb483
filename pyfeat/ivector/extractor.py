"""The total-variability model, and the i-vectors that it gives.

Gaussian g has the mean M_g w and the precision P_g, and w has the prior N(offset e0, I). Given
counts N_g and sums F_g, w has the precision L = I + sum N_g M_g' P_g M_g, and the i-vector, which
is its mean less the prior's, is L^-1 sum M_g' P_g (F_g - N_g offset M_g e0).
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import batched

import numpy as np

from pyfeat.device import Array, Device
from pyfeat.ivector.packed import TILE_MATRICES, Factors, Packing

BATCH_UTTERANCES = 256
TILE_COLUMNS = 4096
TILE_GAUSSIANS = 32
FEW_GAUSSIANS = 0.4  # below this share, picking out those that a batch touches is faster


@dataclass
class Extractor:
    weights: np.ndarray  # the UBM's
    projections: np.ndarray  # M: Gaussians x features x i-vector dimensions
    precisions: np.ndarray  # P: Gaussians x features x features
    prior_offset: float

    @property
    def dim(self) -> int:
        return int(self.projections.shape[2])

    @property
    def means(self) -> np.ndarray:
        """The Gaussians' means for a speaker at the prior's mean."""
        return np.asarray(self.projections[:, :, 0] * np.float32(self.prior_offset))


@dataclass(frozen=True)
class Batch:
    """The terms of some utterances. Its arrays hold until the next batch is made."""

    counts: Array  # with a last column of ones, for the prior
    sums: Array  # about the extractor's means: utterances x Gaussians x features
    linear: Array
    precisions: Array  # L, packed


class Estimator:
    """An extractor made ready on a device."""

    def __init__(self, extractor: Extractor, device: Device) -> None:
        self.device, self.packing = device, Packing(extractor.dim)
        self._means = extractor.means
        self._projections = device.put(extractor.projections)
        self._precisions = device.put(extractor.precisions)
        gaussians = len(extractor.weights)
        self._quadratic = device.empty(gaussians + 1, self.packing.size)
        self.packing.pack(device.put(np.eye(extractor.dim)[None]), self._quadratic[gaussians:])
        device.map(self._fill_quadratic, device.tiles(gaussians, TILE_MATRICES))

    def _fill_quadratic(self, tile: slice) -> None:
        projections = self._projections[tile]
        weighted = self._precisions[tile] @ projections
        for rows, panel in self.packing.panels(self._quadratic[tile]):
            self.device.xp.matmul(projections[..., rows].mT, weighted[..., rows.start :], out=panel)

    def batches(self, statistics: Iterable[np.ndarray]) -> Iterator[Batch]:
        sums, precisions = np.empty(0), np.empty(0)
        for group in batched(statistics, BATCH_UTTERANCES * self.device.batch_factor):
            if not len(sums):  # made once: fresh pages cost as much as filling them
                sums = np.empty((len(group), *self._means.shape), np.float32)
                precisions = self.device.empty(len(group), self.packing.size)
            yield self._batch(group, sums[: len(group)], precisions[: len(group)])

    def _batch(
        self, group: Sequence[np.ndarray], host_sums: np.ndarray, precisions: Array
    ) -> Batch:
        device, xp = self.device, self.device.xp
        size, gaussians, _ = host_sums.shape
        host_counts = np.zeros((size, gaussians + 1), np.float32)
        host_counts[:, -1] = 1

        def spread(tile: slice) -> None:
            host_sums[tile] = 0
            for index in range(tile.start, tile.stop):
                rows = group[index]
                touched = rows[:, 0].astype(np.intp)
                host_counts[index, touched] = rows[:, 1]
                host_sums[index, touched] = rows[:, 2:] - rows[:, 1:2] * self._means[touched]

        device.map(spread, device.tiles(size, 64))
        counts, sums = device.put(host_counts), device.put(host_sums)

        touched = np.flatnonzero(host_counts.any(axis=0))  # the last is the prior
        are_few = len(touched) < FEW_GAUSSIANS * gaussians
        used = device.indices(touched) if are_few else slice(None)
        used_counts = counts[:, used]

        def linear_part(tile: slice) -> Array:
            own = device.indices(touched[tile]) if are_few else tile
            weighted = device.empty(size, tile.stop - tile.start, sums.shape[2])
            by_gaussian = sums[:, own].swapaxes(0, 1)
            xp.matmul(by_gaussian, self._precisions[own], out=weighted.swapaxes(0, 1))
            return weighted.reshape(size, -1) @ self._projections[own].reshape(-1, self.packing.dim)

        def precision_part(tile: slice) -> None:
            xp.matmul(used_counts, self._quadratic[used, tile], out=precisions[:, tile])

        tiles = device.tiles(len(touched) - 1 if are_few else gaussians, TILE_GAUSSIANS)
        linear = sum(device.stream(linear_part, tiles))
        device.map(precision_part, device.tiles(self.packing.size, TILE_COLUMNS))
        return Batch(counts, sums, linear, precisions)

    def ivectors(self, statistics: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        """As Kaldi's ivector-extract gives them: not length-normalised."""
        for batch in self.batches(statistics):
            yield from self._solve(batch)

    def _solve(self, batch: Batch) -> np.ndarray:
        def solve(tile: slice) -> np.ndarray:
            factors = Factors(batch.precisions[tile], self.packing, self.device)
            return self.device.get(factors.solve(batch.linear[tile, None])[:, 0])

        tiles = self.device.tiles(len(batch.linear), TILE_MATRICES)
        return np.concatenate(self.device.map(solve, tiles))
