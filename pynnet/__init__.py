"""Vectors to answers: systems, training, scoring, prediction and the command line."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pynnet.prediction.predictor import Predictor

__all__ = ["Predictor"]
__version__ = "0.4.0"


def __getattr__(name: str) -> object:
    # Imported on first use, so that short commands start without numpy.
    if name == "Predictor":
        from pynnet.prediction.predictor import Predictor

        return Predictor
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
