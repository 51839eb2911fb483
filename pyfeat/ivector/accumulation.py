"""The extractor's E-step: sums over utterances of what their i-vector posteriors say."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from pyfeat.device import Array, Device
from pyfeat.ivector.extractor import TILE_GAUSSIANS, Batch, Estimator, Extractor
from pyfeat.ivector.packed import TILE_MATRICES, Factors, Packing
from pyfeat.progress import Progress
from pyfeat.sharing import Sums

TILE_ELEMENTS = 1 << 20


@dataclass
class Accumulators:
    """With w less the prior's mean, and F about the extractor's means.

    Leaving the large prior offset out keeps float32 exact enough. The last row of `first` and of
    `second` has weight 1 for every utterance, and is what the prior is estimated from.
    """

    device: Device
    cross: Array  # sum of F_g w'
    first: Array  # sum of N_g w
    second: Array  # sum of N_g E[w w'], packed
    utterances: int = 0
    evidence: float = 0.0  # what adapting to each utterance adds to the log-likelihood

    @classmethod
    def zeros(cls, extractor: Extractor, device: Device) -> "Accumulators":
        gaussians, _, dim = shape = extractor.projections.shape
        shapes = shape, (gaussians + 1, dim), (gaussians + 1, Packing(dim).size)
        cross, first, second = (device.zeros(*each) for each in shapes)
        return cls(device, cross, first, second)

    @cached_property
    def packing(self) -> Packing:
        return Packing(self.first.shape[1])

    def sums(self) -> Sums:
        return {each.name: getattr(self, each.name) for each in fields(self)[1:]}

    def add(self, batch: Batch) -> None:
        device = self.device
        size, dim = batch.linear.shape
        ivectors = device.empty(size, dim)

        def infer(tile: slice) -> float:
            factors = Factors(batch.precisions[tile], self.packing, device)
            log_determinant = factors.log_determinant()
            covariances = factors.inverse()
            ivectors[tile] = w = (batch.linear[tile, None] @ covariances)[:, 0]
            # E[w w'] takes the place of the precision, which is no longer needed.
            for rows, panel in self.packing.panels(batch.precisions[tile]):
                device.xp.multiply(w[:, rows, None], w[:, None, rows.start :], out=panel)
                panel += covariances[:, rows, rows.start :]
            return (float((w * batch.linear[tile]).sum()) - log_determinant) / 2

        def add_second(tile: slice) -> None:
            self.second[:, tile] += batch.counts.T @ batch.precisions[:, tile]

        def add_cross(tile: slice) -> None:
            product: Array = batch.sums[:, tile].reshape(size, -1).T @ ivectors
            self.cross[tile] += product.reshape(self.cross[tile].shape)

        self.evidence += sum(device.map(infer, device.tiles(size, TILE_MATRICES)))
        columns = max(64, TILE_ELEMENTS // len(self.second) // 64 * 64)
        device.map(add_second, device.tiles(self.packing.size, columns))
        device.map(add_cross, device.tiles(len(self.cross), TILE_GAUSSIANS))
        self.first += batch.counts.T @ ivectors
        self.utterances += size


def accumulate(
    extractor: Extractor, statistics: Iterable[np.ndarray], device: Device, progress: Progress
) -> Accumulators:
    accumulators = Accumulators.zeros(extractor, device)
    for batch in Estimator(extractor, device).batches(statistics):
        accumulators.add(batch)
        progress.advance(len(batch.linear))
    return accumulators
