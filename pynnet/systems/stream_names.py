"""The names that a system may give as its inputs."""

from typing import Annotated

from pydantic import AfterValidator

from pyfeat.frontend.speech_streams import ALIGNED_FRAMES, LOGMEL, SPEECH_STREAMS, SPEECH_VECTORS
from pyfeat.frontend.streams import FRAME_STREAMS

IVECTOR, MFCC, VAD = "ivector", "mfcc", "vad"
SEQUENCES = (MFCC, LOGMEL)
VECTORS = (IVECTOR, *SPEECH_VECTORS)
BUILT_IN = (IVECTOR, "statistics", *FRAME_STREAMS, *SPEECH_STREAMS)
FRAMES = "(frames)"  # no trait has this name; the key of the stream that a network publishes


def published_stream(system: str) -> str:
    return f"{system}.frames"


def publisher_of(stream: str) -> str:
    """Empty for a stream that no system gives."""
    return stream.rpartition(".")[0]


def is_own(stream: str) -> bool:
    """Whether it can only be one of the user's `features`."""
    return stream.isidentifier() and stream not in BUILT_IN


def _one_of(*names: str, published: bool = False) -> AfterValidator:
    def check(name: str) -> str:
        is_published = published and name == published_stream(publisher_of(name))
        if name in names or is_published or is_own(name):
            return name
        raise ValueError(f"name one of {', '.join(names)}{', or SYSTEM.frames' * published}")

    return AfterValidator(check)


type Ivector = Annotated[str, _one_of(IVECTOR)]
type Vector = Annotated[str, _one_of(*VECTORS)]
type Input = Annotated[str, _one_of(*VECTORS, *SEQUENCES, *ALIGNED_FRAMES)]
type Frames = Annotated[str, _one_of(*ALIGNED_FRAMES, LOGMEL, published=True)]
type VectorOrFrames = Annotated[str, _one_of(*VECTORS, *ALIGNED_FRAMES, LOGMEL, published=True)]
