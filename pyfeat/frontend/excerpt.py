"""The speech of a recording, as prosody, spectra and encoders hear it."""

import numpy as np
import soxr

from pyfeat.audio import KALDI_SCALE
from pyfeat.frontend.activity import normalise_level
from pyfeat.frontend.settings import FrontEnd

RATE = 16000
MARGIN_SECONDS = 0.1  # keeps the quiet sounds around a voiced one
MAX_SECONDS, PIECES = 30, 10


def excerpt(samples: np.ndarray, vad: np.ndarray, frontend: FrontEnd) -> np.ndarray:
    """Without long pauses, at one level and rate, in [-1, 1].

    Of more than 30 s of speech it takes ten pieces, evenly spread.
    """
    margin, shift = round(MARGIN_SECONDS * 1000 / frontend.shift_ms), frontend.frame_shift
    near = np.convolve(vad, np.ones(2 * margin + 1))[margin : margin + len(vad)]
    frames = np.flatnonzero(near[: len(samples) // shift])
    piece = MAX_SECONDS * frontend.sample_rate // shift // PIECES
    if len(frames) > piece * PIECES:
        starts = np.linspace(0, len(frames) - piece, PIECES).astype(int)
        frames = frames[(starts[:, None] + np.arange(piece)).ravel()]
    blocks = samples[: len(samples) // shift * shift].reshape(-1, shift)
    speech = blocks[frames].ravel()
    speech = normalise_level(speech - speech.mean(), frontend) / np.float32(KALDI_SCALE)
    if frontend.sample_rate == RATE:
        return np.asarray(speech)
    return np.asarray(soxr.resample(speech, frontend.sample_rate, RATE))
