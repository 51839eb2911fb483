"""Gaussian mixtures, held in float32 as Kaldi stores them, so that saving loses nothing."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

LOG_2PI = float(np.log(2 * np.pi))


def symmetric_inverse(matrices: np.ndarray) -> np.ndarray:
    inverse = np.linalg.inv(matrices.astype(np.float64))
    return np.asarray((inverse + inverse.mT) / 2)


def floor_eigenvalues(matrices: np.ndarray, least: float, of_largest: float = 0.0) -> np.ndarray:
    values, vectors = np.linalg.eigh(matrices)
    largest = values[..., -1:]
    floored = np.maximum(values, np.maximum(least, of_largest * largest))
    return np.asarray((vectors * floored[..., None, :]) @ vectors.mT)


@dataclass(frozen=True)
class _Mixture:
    weights: np.ndarray
    linear: np.ndarray  # precision times mean
    precisions: np.ndarray

    def _constants(self, means: np.ndarray, log_determinants: np.ndarray) -> np.ndarray:
        log_weights = np.log(np.maximum(self.weights, np.finfo(np.float32).tiny))
        spread = means.shape[1] * LOG_2PI - log_determinants + np.vecdot(means, self.linear)
        return np.asarray(log_weights - spread / 2, np.float32)


class DiagGmm(_Mixture):
    @classmethod
    def of(cls, weights: np.ndarray, means: np.ndarray, variances: np.ndarray) -> "DiagGmm":
        return cls(
            *(part.astype(np.float32) for part in (weights, means / variances, 1 / variances))
        )

    @cached_property
    def variances(self) -> np.ndarray:
        return 1 / self.precisions.astype(np.float64)

    @cached_property
    def means(self) -> np.ndarray:
        return np.asarray(self.linear * self.variances)

    @cached_property
    def constants(self) -> np.ndarray:
        return self._constants(self.means, -np.log(self.variances).sum(axis=1))

    def diagonal(self) -> "DiagGmm":
        return self

    def full(self) -> "FullGmm":
        identity = np.eye(self.linear.shape[1], dtype=np.float32)
        return FullGmm(self.weights, self.linear, self.precisions[:, :, None] * identity)


class FullGmm(_Mixture):
    @classmethod
    def of(cls, weights: np.ndarray, means: np.ndarray, covariances: np.ndarray) -> "FullGmm":
        precisions = symmetric_inverse(covariances)
        parts = weights, np.matvec(precisions, means), precisions
        return cls(*(part.astype(np.float32) for part in parts))

    @cached_property
    def covariances(self) -> np.ndarray:
        return symmetric_inverse(self.precisions)

    @cached_property
    def means(self) -> np.ndarray:
        return np.asarray(np.matvec(self.covariances, self.linear))

    @cached_property
    def constants(self) -> np.ndarray:
        return self._constants(self.means, -np.linalg.slogdet(self.covariances)[1])

    def diagonal(self) -> DiagGmm:
        return DiagGmm.of(self.weights, self.means, self.covariances.diagonal(axis1=1, axis2=2))

    def full(self) -> "FullGmm":
        return self


type Gmm = DiagGmm | FullGmm
