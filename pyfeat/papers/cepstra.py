"""The front end that the papers' cepstra share. They state few of its values."""

from functools import cache

import numpy as np

from pyfeat.audio import KALDI_SCALE
from pyfeat.frontend.excerpt import RATE
from pyfeat.frontend.mfcc import mfcc
from pyfeat.frontend.settings import FrontEnd


@cache
def paper_frontend(bands: int = 26, coefficients: int = 13, preemphasis: float = 0.97) -> FrontEnd:
    return FrontEnd(
        sample_rate=RATE,
        frame_ms=25,
        shift_ms=10,
        window="hamming",
        preemphasis=preemphasis,
        mel_bands=bands,
        low_hz=20,
        high_hz=7600,
        coefficients=coefficients,
        first="c0",
        # The rest are of the VAD and the UBM, which an excerpt does not meet.
        normalise_level=False,
        vad_threshold=0,
        vad_mean_scale=0,
        vad_above_noise_db=0,
        delta_order=0,
        delta_window=1,
        cmn=False,
        cmn_window=2,
    )


def hamming_mfcc(speech: np.ndarray) -> np.ndarray:
    """Xavier's: the mean and deviation over time of 13 MFCCs and the log energy."""
    frames = np.column_stack(mfcc(speech * KALDI_SCALE, paper_frontend()))
    return np.hstack([frames.mean(axis=0), frames.std(axis=0)])
