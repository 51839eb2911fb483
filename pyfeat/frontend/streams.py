"""The frame streams of one recording. The recipe and prediction both come through here."""

from dataclasses import dataclass, field

import numpy as np

from pyfeat.audio import Clip, read_clip
from pyfeat.errors import UserError
from pyfeat.frontend import activity
from pyfeat.frontend.context import add_deltas, subtract_sliding_mean
from pyfeat.frontend.mfcc import mfcc
from pyfeat.frontend.settings import FrontEnd
from pyfeat.frontend.timbre import why_not_a_voice

OK, NO_SPEECH, ERROR = "ok", "no_speech", "error"

# `frames` is what the UBM sees: MFCCs with deltas, normalised, voiced frames only.
FRAME_STREAMS = ("mfcc", "vad", "frames")


@dataclass(frozen=True)
class Analysis:
    status: str
    reason: str = ""
    streams: dict[str, np.ndarray] = field(default_factory=dict)

    @property
    def speech_frames(self) -> int:
        return len(self.streams.get("frames", ()))


def analyse_clip(clip: Clip, frontend: FrontEnd) -> Analysis:
    try:
        samples = read_clip(clip, frontend.sample_rate, frontend.high_hz)
    except UserError as error:
        return Analysis(ERROR, str(error))
    return analyse(samples, frontend)


def analyse(samples: np.ndarray, frontend: FrontEnd) -> Analysis:
    if len(samples) < frontend.frame_length:
        return Analysis(NO_SPEECH, "shorter than one frame")
    if frontend.normalise_level:
        samples = activity.normalise_level(samples, frontend)
    cepstra, log_energy = mfcc(samples, frontend)
    vad = np.zeros(len(cepstra), np.float32)
    streams = {"mfcc": cepstra, "vad": vad}
    # Digital silence would drag down the VAD's threshold and the means, so it is passed over.
    kept = activity.audible_frames(log_energy, frontend) | (not frontend.normalise_level)
    if not kept.any():
        return Analysis(NO_SPEECH, "silence", streams)
    vad[kept] = voiced = activity.voiced_frames(log_energy[kept], frontend)
    reason = activity.why_not_speech(log_energy[kept], voiced, frontend)
    if reason := reason or why_not_a_voice(samples, cepstra, log_energy, vad, frontend):
        return Analysis(NO_SPEECH, reason, streams)
    frames = add_deltas(cepstra[kept], frontend.delta_order, frontend.delta_window)
    if frontend.cmn:
        frames = subtract_sliding_mean(frames, frontend.cmn_window)
    return Analysis(OK, "", {**streams, "frames": frames[voiced]})
