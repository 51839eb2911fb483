"""The streams that come from an excerpt. The recipe and prediction both come through here."""

import importlib
from collections.abc import Callable
from pathlib import Path

import numpy as np

from pyfeat.frontend.logmel import logmel

LOGMEL, ENCODER, WORD_RATE = "logmel", "encoder", "word_rate"
# Each is a function of its name, in a module that is imported when needed: scipy and torch take
# longer to load than a small model to answer.
_MODULES = {
    **dict.fromkeys([LOGMEL, "spectrum"], __name__),
    "prosody": "pyfeat.frontend.prosody",
    **dict.fromkeys(["mfcc_plp", "voice_frames"], "pyfeat.papers.kuppusamy"),
    "spectrum_cadence": "pyfeat.papers.antwi",
    **dict.fromkeys(
        ["mean_mfcc", "mean_mfcc40", "f0", "timing", "mel_image", WORD_RATE],
        "pyfeat.papers.mullins",
    ),
    "hamming_mfcc": "pyfeat.papers.cepstra",
}
SPEECH_STREAMS = (*_MODULES, ENCODER)
ALIGNED_FRAMES = ("mfcc_plp", "voice_frames")  # with a row for each of the same frames
SPEECH_VECTORS = tuple(name for name in SPEECH_STREAMS if name not in (LOGMEL, *ALIGNED_FRAMES))
COPY_MARK = "+"


def copy_name(stream: str, copy: int) -> str:
    """The stream of each utterance's distorted copy with this number; 0 is the original."""
    return f"{stream}{COPY_MARK}{copy}" if copy else stream


def copy_of(name: str) -> tuple[str, int]:
    stream, _, copy = name.partition(COPY_MARK)
    return stream, int(copy or 0)


def stream_maker(name: str, encoder_folder: Path, device: str = "cpu") -> Callable[..., np.ndarray]:
    """A function of an excerpt; for `word_rate`, also of its transcript."""
    if name == ENCODER:
        from pyfeat.encoders.pooling import Pooling

        return Pooling(encoder_folder, device)
    maker: Callable[..., np.ndarray] = getattr(importlib.import_module(_MODULES[name]), name)
    return maker


def spectrum(speech: np.ndarray) -> np.ndarray:
    """Per mel band: the mean of the louder and the quieter frames, the deviation and the flux."""
    frames = logmel(speech)
    quiet, loud = np.array_split(frames[np.argsort(frames.mean(axis=1))], 2)
    flux = abs(frames[2:] - frames[:-2]).mean(axis=0)
    return np.hstack([loud.mean(axis=0), quiet.mean(axis=0), loud.std(axis=0), flux])
