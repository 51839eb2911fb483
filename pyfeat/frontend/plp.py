"""Perceptual linear prediction (Hermansky, 1990), as Kaldi computes it."""

import numpy as np

from pyfeat.frontend.mfcc import EPSILON, band_centres_hz, lifter, mel_powers
from pyfeat.frontend.settings import FrontEnd

LOUDNESS_EXPONENT = 0.33333


def plp(samples: np.ndarray, frontend: FrontEnd) -> np.ndarray:
    """Per frame: the log of the prediction's residual, then its cepstrum."""
    squares, order = np.square(band_centres_hz(frontend)), frontend.coefficients - 1
    equal_loudness = (
        np.square(squares / (squares + 1.6e5)) * (squares + 1.44e6) / (squares + 9.61e6)
    )
    powers = np.vstack([bands for _, bands, _ in mel_powers(samples, frontend)]).clip(EPSILON)
    loudness = np.pad((powers * equal_loudness) ** LOUDNESS_EXPONENT, [(0, 0), (1, 1)], "edge")
    lags = np.fft.irfft(loudness)[:, : order + 1]
    predictor, residual = _levinson(lags)
    cepstra = np.empty((len(lags), order + 1))
    cepstra[:, 0] = np.log(residual).clip(0)  # as in Kaldi
    for n in range(1, order + 1):
        earlier, weights = cepstra[:, 1:n], predictor[:, : n - 1][:, ::-1]
        cepstra[:, n] = predictor[:, n - 1] + (earlier * weights) @ np.arange(1, n) / n
    return np.asarray(cepstra * lifter(np.arange(order + 1)), np.float32)


def _levinson(lags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For all rows at once, which a library's solver of one Toeplitz system is too slow for."""
    predictor, residual = np.zeros((len(lags), lags.shape[1] - 1)), lags[:, 0]
    for n in range(predictor.shape[1]):
        known, past, wanted = predictor[:, :n], lags[:, n:0:-1], lags[:, n + 1]
        reflection = (wanted - np.vecdot(known, past)) / residual
        predictor[:, :n] = known - reflection[:, None] * known[:, ::-1]
        predictor[:, n] = reflection
        residual = residual * (1 - reflection**2).clip(1e-5)
    return predictor, residual
