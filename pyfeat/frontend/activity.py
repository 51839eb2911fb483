"""Level normalisation, Kaldi's energy VAD, and the gate that turns away what is not speech."""

import math

import numpy as np

from pyfeat.frontend.settings import FrontEnd

TARGET_RMS = 3000.0  # about -21 dB of full scale, a usual level for which Kaldi's VAD was set
CLICK_BLOCKS = 5  # the loudest frame shifts, which may be clicks, do not set the level
BLOCKS_AT_ONCE = 4096
ACTIVE_RANGE_DB = 20
AUDIBLE_RANGE_DB = 90
MIN_SPEECH_SECONDS = 0.25
MIN_SWING_DB = 4
SWING_FRAMES = 5
MAX_LOUD_FRAMES = 25
ALWAYS_VOICED_DB = 15

_DB = math.log(10) / 10  # one decibel in log energy


def normalise_level(samples: np.ndarray, frontend: FrontEnd) -> np.ndarray:
    """Scale the active parts to one level, however long the pauses around them are."""
    shift = frontend.frame_shift
    blocks = samples[: len(samples) // shift * shift].reshape(-1, shift)
    parts = np.array_split(blocks, len(blocks) // BLOCKS_AT_ONCE + 1)
    centred = (part - part.mean(axis=1, keepdims=True) for part in parts)
    powers = np.sort(np.hstack([np.vecdot(part, part) for part in centred]))[:-CLICK_BLOCKS] / shift
    if not len(powers) or not 0 < powers[-1] < math.inf:
        return samples
    active = powers[powers >= powers[-1] * 10 ** (-ACTIVE_RANGE_DB / 10)]
    return np.asarray(samples * (TARGET_RMS / math.sqrt(active.mean())))


def audible_frames(log_energy: np.ndarray, frontend: FrontEnd) -> np.ndarray:
    """All but digital silence, as padding or a noise gate leaves it, in level-normalised audio."""
    return log_energy > math.log(TARGET_RMS**2 * frontend.frame_length) - AUDIBLE_RANGE_DB * _DB


def voiced_frames(log_energy: np.ndarray, frontend: FrontEnd) -> np.ndarray:
    """Kaldi's rule, which by itself takes a room's noise for speech when pauses are long."""
    threshold = frontend.vad_threshold + frontend.vad_mean_scale * log_energy.mean()
    if frontend.vad_above_noise_db:
        ranked = np.sort(log_energy)
        noise, loud = ranked[len(ranked) // 10], ranked[-1 - _loud_frames(len(ranked))]
        # Speech without pauses has no noise floor to find; its quiet sounds must not pass for one.
        above_noise = min(noise + frontend.vad_above_noise_db * _DB, loud - ALWAYS_VOICED_DB * _DB)
        threshold = max(threshold, above_noise)
    return np.asarray(log_energy > threshold)


def _loud_frames(count: int) -> int:
    """How many of the loudest frames to pass over: few enough for one word in a long pause."""
    return min(count // 10, MAX_LOUD_FRAMES)


def why_not_speech(log_energy: np.ndarray, voiced: np.ndarray, frontend: FrontEnd) -> str:
    """Empty for speech. The energy rule alone takes hiss, hum and tones for speech throughout."""
    if voiced.sum() < max(SWING_FRAMES, MIN_SPEECH_SECONDS * 1000 / frontend.shift_ms):
        return f"under {MIN_SPEECH_SECONDS} s of sound"
    smooth = np.sort(np.convolve(log_energy[voiced], np.ones(SWING_FRAMES) / SWING_FRAMES, "valid"))
    if smooth[-1 - _loud_frames(len(smooth))] - smooth[len(smooth) // 10] < MIN_SWING_DB * _DB:
        return "a steady sound, such as hiss, hum or a tone"
    return ""
