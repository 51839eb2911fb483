"""Synthetic voices for trying the recipe out: pulses through formant resonators.

Pitch and vocal-tract length follow age and gender roughly as people's do. This is not speech,
and scores on it say nothing about accuracy on people.
"""

from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter, sosfilt

RATE = 16000

_AGES = (5, 9, 12, 15, 18, 45)
_PITCH_HZ = {"m": (275, 250, 225, 135, 120, 112), "f": (285, 265, 245, 225, 218, 195)}
_TRACT_CM = {"m": (10.8, 12.4, 13.6, 15.8, 16.9, 17.6), "f": (10.3, 11.8, 12.9, 13.9, 14.3, 14.9)}
_REFERENCE_TRACT_CM = 17.5
_VOWELS_HZ = np.array(
    [
        (280, 2250, 2950, 3600),
        (420, 1950, 2600, 3500),
        (640, 1700, 2450, 3500),
        (720, 1100, 2500, 3500),
        (520, 850, 2450, 3400),
        (310, 880, 2300, 3400),
    ]
)
_BANDWIDTHS_HZ = np.array([80, 110, 160, 220])


@dataclass(frozen=True)
class Voice:
    pitch_hz: float
    tract_cm: float

    @classmethod
    def of(cls, age: float, gender: str, rng: np.random.Generator) -> "Voice":
        return cls(
            float(np.interp(age, _AGES, _PITCH_HZ[gender])) * rng.lognormal(0, 0.05),
            float(np.interp(age, _AGES, _TRACT_CM[gender])) * rng.lognormal(0, 0.02),
        )

    def utterance(self, rng: np.random.Generator, syllables: int = 8) -> np.ndarray:
        """Samples in [-1, 1]: syllables between pauses, over faint noise, at a random level."""
        pause = np.zeros(RATE // 8)
        speech = np.concatenate([pause, *(self._syllable(rng) for _ in range(syllables)), pause])
        noisy = speech / np.abs(speech).max() + rng.normal(0, 0.001, len(speech))
        return np.asarray(noisy * rng.uniform(0.2, 0.8))

    def _syllable(self, rng: np.random.Generator) -> np.ndarray:
        length = int(RATE * rng.uniform(0.14, 0.26))
        start, end = rng.lognormal(0, 0.06, 2)
        pitch = self.pitch_hz * np.linspace(start, end, length)
        pulses = np.diff(np.floor(np.cumsum(pitch / RATE)), prepend=0)
        source = lfilter([1], [1, -0.9], pulses - pulses.mean() + rng.normal(0, 0.01, length))
        formants = rng.choice(_VOWELS_HZ) * rng.lognormal(0, 0.03, len(_BANDWIDTHS_HZ))
        angles = 2 * np.pi * formants * _REFERENCE_TRACT_CM / self.tract_cm / RATE
        radii = np.exp(-np.pi * _BANDWIDTHS_HZ / RATE)
        resonators = [
            (1, 0, 0, 1, -2 * radius * np.cos(angle), radius**2)
            for radius, angle in zip(radii, angles, strict=True)
        ]
        vowel = sosfilt(resonators, source)
        return np.asarray(vowel / vowel.std() * np.hanning(length) ** 0.5)
