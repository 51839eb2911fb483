"""Counts, sums and scatter matrices of the frames that each Gaussian holds."""

from dataclasses import dataclass

import numpy as np

from pyfeat.device import Device
from pyfeat.gmm.scoring import Posteriors, runs_by_gaussian


@dataclass
class Moments:
    """Per Gaussian, the posterior-weighted sum of [1, x]' [1, x]. Shards add up."""

    table: np.ndarray

    @classmethod
    def zeros(cls, gaussians: int, dim: int) -> "Moments":
        return cls(np.zeros((gaussians, dim + 1, dim + 1)))

    @property
    def counts(self) -> np.ndarray:
        return np.asarray(self.table[:, 0, 0])

    @property
    def sums(self) -> np.ndarray:
        return self.table[:, 0, 1:]

    @property
    def scatter(self) -> np.ndarray:
        return self.table[:, 1:, 1:]


def moment_table(
    frames: np.ndarray, posteriors: Posteriors, gaussians: int, device: Device
) -> np.ndarray:
    """What these frames add to `Moments.table`."""
    order, runs = runs_by_gaussian(posteriors.gaussians)
    extended = device.put(np.hstack([np.ones((len(frames), 1), np.float32), frames]))
    rows, values = device.indices(posteriors.frames[order]), device.put(posteriors.values[order])
    table = device.zeros(gaussians, extended.shape[1], extended.shape[1])
    for gaussian, run in runs:
        held = extended[rows[run]]
        device.xp.matmul(held.T, held * values[run, None], out=table[gaussian])
    return device.get(table)
