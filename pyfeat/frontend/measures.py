"""The acoustic measures of one recording that users can export."""

import numpy as np

from pyfeat.audio import Clip, read_clip
from pyfeat.errors import UserError
from pyfeat.frontend import prosody
from pyfeat.frontend.activity import MIN_SPEECH_SECONDS
from pyfeat.frontend.excerpt import RATE, excerpt
from pyfeat.frontend.settings import FrontEnd
from pyfeat.frontend.shape import SHAPES
from pyfeat.frontend.streams import ERROR, OK, analyse
from pyfeat.papers.kuppusamy import frame_shapes

COLUMNS = ("status", "seconds", "speech_seconds", *prosody.MEASURES, *SHAPES, "reason")
MIN_VOWEL_SHARE = 0.5


def measures_of(clip: Clip, frontend: FrontEnd) -> dict[str, str | float | None]:
    """A value for each of COLUMNS; None for one that cannot be measured."""
    row: dict[str, str | float | None] = dict.fromkeys(COLUMNS)
    try:
        samples = read_clip(clip, frontend.sample_rate, frontend.high_hz)
    except UserError as error:
        return row | {"status": ERROR, "reason": str(error)}
    found = analyse(samples, frontend)
    row |= {"status": found.status, "seconds": round(len(samples) / frontend.sample_rate, 3)}
    vad = found.streams.get("vad", np.zeros(0))
    seconds = round(float(vad.sum()) * frontend.shift_ms / 1000, 2)
    if found.status != OK and seconds < MIN_SPEECH_SECONDS:
        return row | {"reason": found.reason}
    speech = excerpt(samples, vad, frontend)
    values = np.hstack([prosody.prosody(speech), _mean_shapes(speech)]).tolist()
    # A sustained vowel is too steady for the gate, yet just what jitter and shimmer are taken on.
    if found.status != OK and values[prosody.MEASURES.index("voiced_share")] < MIN_VOWEL_SHARE:
        return row | {"reason": found.reason}
    row |= {"status": OK, "speech_seconds": seconds}
    for name, value in zip((*prosody.MEASURES, *SHAPES), values, strict=True):
        row[name] = None if np.isnan(value) else float(f"{value:.5g}")
    return row


def _mean_shapes(speech: np.ndarray) -> np.ndarray:
    """Over the louder half of the frames, since the others tell of the room."""
    shapes, shift = frame_shapes(speech), RATE // 100
    blocks = speech[shift : (len(shapes) + 1) * shift].reshape(-1, shift)
    powers = np.vecdot(blocks, blocks)
    is_loud = powers >= np.median(powers)
    return np.asarray(shapes[is_loud].mean(axis=0))
