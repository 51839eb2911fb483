"""The stream `prosody`: pitch, formants, voice quality and tempo of an utterance."""

import numpy as np

from pyfeat.frontend import formants
from pyfeat.frontend.cycles import Cycles, cycles_at
from pyfeat.frontend.excerpt import RATE
from pyfeat.frontend.pitch import WINDOW_SECONDS, pitch_track
from pyfeat.pieces import framed

SHIFT, WINDOW = RATE // 50, int(WINDOW_SECONDS * RATE)
MIN_VOICED_FRAMES = 3
PERCENTILES = (10, 50, 90)
SYLLABLE_DIP_DB, SYLLABLE_RANGE_DB = 2, 25

MEASURES = (
    *(f"pitch_{percentile}_hz" for percentile in PERCENTILES),
    "pitch_deviation_semitones",
    "pitch_movement_semitones",
    *(f"f{k + 1}_{percentile}_hz" for percentile in PERCENTILES for k in range(formants.COUNT)),
    "tract_cm",
    "jitter",
    "shimmer",
    "harmonicity_db",
    "voiced_share",
    "syllables_per_second",
)


def prosody(speech: np.ndarray) -> np.ndarray:
    """MEASURES of an excerpt. One that cannot be taken, as pitch in a whisper, is NaN."""
    track, cycles = voice_track(speech)
    voiced = np.flatnonzero(np.isfinite(track))
    found = {
        "voiced_share": len(voiced) / max(len(track), 1),
        "syllables_per_second": syllables(speech) * RATE / len(speech),
    }
    if len(voiced) >= MIN_VOICED_FRAMES:
        frames = framed(speech, WINDOW, SHIFT)[voiced]
        resonances = formants.formants(frames, RATE, np.median(track[voiced]))
        found |= _of_pitch(track) | _of_formants(resonances)
        known = {name: values[np.isfinite(values)] for name, values in cycles._asdict().items()}
        found |= {name: values.mean() for name, values in known.items() if len(values)}
    return np.array([found.get(name, np.nan) for name in MEASURES], np.float32)


def voice_track(speech: np.ndarray) -> tuple[np.ndarray, Cycles]:
    """Pitch, and how regular its cycles are, every SHIFT samples; NaN where it is not voiced."""
    track = pitch_track(speech, RATE, SHIFT)
    columns = np.full((len(Cycles._fields), len(track)), np.nan)
    if len(voiced := np.flatnonzero(np.isfinite(track))):
        columns[:, voiced] = cycles_at(speech, voiced * SHIFT + WINDOW // 2, RATE / track[voiced])
    return track, Cycles(*columns)


def median_pitch(speech: np.ndarray) -> float:
    track = pitch_track(speech, RATE, SHIFT)
    return np.nan if np.isnan(track).all() else float(np.nanmedian(track))


def _of_pitch(track: np.ndarray) -> dict[str, float]:
    hertz = np.percentile(track[np.isfinite(track)], PERCENTILES)
    semitones = 12 * np.log2(track[np.isfinite(track)])
    return {f"pitch_{k}_hz": value for k, value in zip(PERCENTILES, hertz, strict=True)} | {
        "pitch_deviation_semitones": semitones.std(),
        "pitch_movement_semitones": np.median(abs(np.diff(semitones))),
    }


def _of_formants(by_frame: np.ndarray) -> dict[str, float]:
    whole = by_frame[np.isfinite(by_frame).all(axis=1)]
    if not len(whole):
        return {}
    found = {"tract_cm": formants.tract_cm(np.median(whole, axis=0))}
    for percentile, row in zip(PERCENTILES, np.percentile(whole, PERCENTILES, axis=0), strict=True):
        found |= {f"f{k + 1}_{percentile}_hz": hertz for k, hertz in enumerate(row)}
    return found


def syllables(speech: np.ndarray) -> int:
    """Peaks of loudness with a dip on both sides (de Jong and Wempe, 2009)."""
    blocks = speech[: len(speech) // (SHIFT // 2) * (SHIFT // 2)].reshape(-1, SHIFT // 2)
    levels = 10 * np.log10(np.convolve(np.vecdot(blocks, blocks), np.hanning(9)) + 1e-12)
    count, rising, extreme = 0, True, -np.inf
    for level in levels.clip(levels.max() - SYLLABLE_RANGE_DB).tolist():
        if (level > extreme) == rising:
            extreme = level
        elif abs(level - extreme) > SYLLABLE_DIP_DB:
            count, rising, extreme = count + rising, not rising, level
    return count
