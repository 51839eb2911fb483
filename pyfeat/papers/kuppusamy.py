"""Kuppusamy and Eswaran's features: two streams with the same frames."""

import numpy as np

from pyfeat.audio import KALDI_SCALE
from pyfeat.frontend.excerpt import RATE
from pyfeat.frontend.mfcc import mfcc
from pyfeat.frontend.plp import plp
from pyfeat.frontend.prosody import SHIFT, voice_track
from pyfeat.frontend.shape import spectral_shapes
from pyfeat.papers.cepstra import paper_frontend
from pyfeat.pieces import framed


def mfcc_plp(speech: np.ndarray) -> np.ndarray:
    samples, frontend = speech * KALDI_SCALE, paper_frontend()
    return np.hstack([mfcc(samples, frontend)[0], plp(samples, frontend)])


def voice_frames(speech: np.ndarray) -> np.ndarray:
    """The four spectral shapes; jitter, shimmer, and pitch and its change in semitones, or NaN."""
    shapes = frame_shapes(speech)
    pitch, cycles = voice_track(speech)
    semitones = 12 * np.log2(pitch)
    change = np.diff(semitones, prepend=np.nan)
    voice = np.column_stack([cycles.jitter, cycles.shimmer, semitones, change])
    places = np.arange(len(shapes)) * paper_frontend().frame_shift // SHIFT
    return np.hstack([shapes, voice.take(places, axis=0, mode="clip")]).astype(np.float32)


def frame_shapes(speech: np.ndarray) -> np.ndarray:
    frontend = paper_frontend()
    frames = framed(speech, frontend.frame_length, frontend.frame_shift)
    return spectral_shapes(frames, RATE)
