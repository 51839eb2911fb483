"""The streams that come from an excerpt. The recipe and prediction both come through here."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from pyfeat.frontend.logmel import logmel

LOGMEL, SPECTRUM, PROSODY, ENCODER = SPEECH_STREAMS = "logmel", "spectrum", "prosody", "encoder"
COPY_MARK = "+"


def copy_name(stream: str, copy: int) -> str:
    """The stream of each utterance's distorted copy with this number; 0 is the original."""
    return f"{stream}{COPY_MARK}{copy}" if copy else stream


def copy_of(name: str) -> tuple[str, int]:
    stream, _, copy = name.partition(COPY_MARK)
    return stream, int(copy or 0)


def stream_maker(
    name: str, encoder_folder: Path, device: str = "cpu"
) -> Callable[[np.ndarray], np.ndarray]:
    # Imported when needed: scipy and torch take longer to load than a small model to answer.
    if name == PROSODY:
        from pyfeat.frontend.prosody import prosody

        return prosody
    if name == ENCODER:
        from pyfeat.encoders.pooling import Pooling

        return Pooling(encoder_folder, device)
    return logmel if name == LOGMEL else spectrum


def spectrum(speech: np.ndarray) -> np.ndarray:
    """Per mel band: the mean of the louder and the quieter frames, the deviation and the flux."""
    frames = logmel(speech)
    quiet, loud = np.array_split(frames[np.argsort(frames.mean(axis=1))], 2)
    flux = abs(frames[2:] - frames[:-2]).mean(axis=0)
    return np.hstack([loud.mean(axis=0), quiet.mean(axis=0), loud.std(axis=0), flux])
