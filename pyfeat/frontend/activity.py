"""Level normalisation, Kaldi's energy VAD, and the gate that turns away what is not speech."""

import math

import numpy as np

from pyfeat.frontend.settings import FrontEnd

TARGET_RMS = 3000.0  # about -21 dB of full scale, a usual level for which Kaldi's VAD was set
CLICK_BLOCKS = 5  # the loudest frame shifts, which may be clicks, do not set the level
ACTIVE_RANGE_DB = 20
AUDIBLE_RANGE_DB = 90
MIN_SPEECH_SECONDS = 0.25
MIN_SWING_DB = 4
SWING_FRAMES = 5

_DB = math.log(10) / 10  # one decibel in log energy


def normalise_level(samples: np.ndarray, frontend: FrontEnd) -> np.ndarray:
    """Scale the active parts to one level, however long the pauses around them are."""
    shift = frontend.frame_shift
    blocks = samples[: len(samples) // shift * shift].reshape(-1, shift)
    centred = blocks - blocks.mean(axis=1, keepdims=True)
    powers = np.sort(np.vecdot(centred, centred))[:-CLICK_BLOCKS] / shift
    if not len(powers) or not 0 < powers[-1] < math.inf:
        return samples
    active = powers[powers >= powers[-1] * 10 ** (-ACTIVE_RANGE_DB / 10)]
    return np.asarray(samples * (TARGET_RMS / math.sqrt(active.mean())))


def audible_frames(log_energy: np.ndarray, frontend: FrontEnd) -> np.ndarray:
    """All but digital silence, as padding or a noise gate leaves it, in level-normalised audio."""
    return log_energy > math.log(TARGET_RMS**2 * frontend.frame_length) - AUDIBLE_RANGE_DB * _DB


def voiced_frames(log_energy: np.ndarray, frontend: FrontEnd) -> np.ndarray:
    return np.asarray(
        log_energy > frontend.vad_threshold + frontend.vad_mean_scale * log_energy.mean()
    )


def why_not_speech(log_energy: np.ndarray, voiced: np.ndarray, frontend: FrontEnd) -> str:
    """Empty for speech. The energy rule alone takes hiss, hum and tones for speech throughout."""
    if voiced.sum() < max(SWING_FRAMES, MIN_SPEECH_SECONDS * 1000 / frontend.shift_ms):
        return f"under {MIN_SPEECH_SECONDS} s of sound"
    smooth = np.sort(np.convolve(log_energy[voiced], np.ones(SWING_FRAMES) / SWING_FRAMES, "valid"))
    tenth = len(smooth) // 10
    if smooth[-1 - tenth] - smooth[tenth] < MIN_SWING_DB * _DB:
        return "a steady sound, such as hiss, hum or a tone"
    return ""
