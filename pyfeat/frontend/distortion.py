"""Other rooms, microphones and lines for the same speech. Pitch and formants stay as they are."""

import io
from collections.abc import Callable

import numpy as np
import soundfile
from scipy import fft

from pyfeat.frontend.excerpt import RATE


def distorted(speech: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A random few of the distortions, in the order in which sound meets them."""
    level = _rms(speech)
    for distort, chance in _CHAIN:
        if rng.random() < chance:
            speech = distort(speech, rng)
            speech = (speech * (level / _rms(speech))).astype(np.float32)
    return speech


def _rms(samples: np.ndarray) -> float:
    return float(np.sqrt(samples @ samples / len(samples))) + 1e-9


def _filtered(samples: np.ndarray, gain_at: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    size = fft.next_fast_len(len(samples), real=True)
    gains = gain_at(fft.rfftfreq(size, 1 / RATE).clip(20)).astype(np.float32)
    return np.asarray(fft.irfft(fft.rfft(samples, size) * gains, size)[: len(samples)])


def _reverberation(speech: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    length = int(RATE * rng.uniform(0.1, 0.8))  # in which it fades by 60 dB
    response = rng.standard_normal(length, np.float32) * np.logspace(0, -3, length, dtype="f")
    response *= 10 ** (rng.uniform(-18, 0) / 20) / np.linalg.norm(response)
    response[0] = 1
    size = fft.next_fast_len(len(speech) + length, real=True)
    spectrum = fft.rfft(speech, size) * fft.rfft(response, size)
    return np.asarray(fft.irfft(spectrum, size)[: len(speech)])


def _noise(speech: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    slope = rng.uniform(-0.2, 1)  # 0 is white, 0.5 pink and 1 brown
    white = rng.standard_normal(len(speech), np.float32)
    noise = _filtered(white, lambda hertz: hertz.clip(100) ** -max(slope, 0))
    return np.asarray(speech + noise * _rms(speech) / _rms(noise) / 10 ** rng.uniform(0.4, 1.75))


def _microphone(speech: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A response too smooth to pass for a formant."""
    corners = np.log([60, 200, 600, 1500, 3500, 8000])
    decibels = rng.normal(0, 4, len(corners))
    return _filtered(speech, lambda hertz: 10 ** (np.interp(np.log(hertz), corners, decibels) / 20))


def _band_limit(speech: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    is_telephone = rng.random() < 0.6
    low = rng.uniform(150, 350) if is_telephone else rng.uniform(20, 150)
    high = rng.uniform(3300, 4000) if is_telephone else rng.uniform(4000, 7800)
    below, above = rng.uniform(4, 16), rng.uniform(16, 80)

    def gains(hertz: np.ndarray) -> np.ndarray:
        return np.asarray(((1 + (low / hertz) ** below) * (1 + (hertz / high) ** above)) ** -0.5)

    return _filtered(speech, gains)


def _gain(speech: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Level is normalised away, so what is left of gain is clipping, or the noise of 16 bits."""
    steps = speech * 10 ** (rng.uniform(-45, 15) / 20) * 2**15
    return np.asarray(steps.round().clip(-(2**15), 2**15))


def _codec(speech: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    codecs = ("MP3", None), ("MP3", None), ("OGG", "VORBIS"), ("WAV", "ULAW"), ("WAV", "IMA_ADPCM")
    container, subtype = codecs[rng.integers(len(codecs))]
    squeeze = None if container == "WAV" else rng.uniform(0.5, 0.99)
    file = io.BytesIO()
    peaks = speech / np.abs(speech).max().clip(1e-9) * 0.9
    soundfile.write(file, peaks, RATE, subtype, format=container, compression_level=squeeze)
    file.seek(0)
    return np.asarray(soundfile.read(file, len(speech), dtype="float32")[0])


_CHAIN = (
    (_reverberation, 0.3),
    (_noise, 0.5),
    (_microphone, 0.7),
    (_band_limit, 0.35),
    (_gain, 0.3),
    (_codec, 0.35),
)
