"""Each measure on signals whose true value is known."""

import numpy as np
import pytest
from scipy.signal import lfilter

from pyfeat.frontend.distortion import distorted
from pyfeat.frontend.prosody import MEASURES, prosody
from tests.helpers import voice

RATE = 16000


def vowel(pitch=200, tract_cm=15, jitter=0.0, shimmer=0.0):
    """Pulses through a uniform tube. Periods and amplitudes alternate by these shares."""
    sides = np.resize([0.5, -0.5], 2 * pitch)
    times = np.cumsum((1 + jitter * sides) * RATE / pitch)
    sound = np.sinc(np.arange(2 * RATE)[:, None] - times) @ (1 + shimmer * sides)
    sound = lfilter([1], [1, -0.95], sound - sound.mean())
    for formant in 35000 / 4 / tract_cm * np.arange(1, 12, 2):
        if formant < 7800:
            radius, angle = np.exp(-np.pi * 150 / RATE), 2 * np.pi * formant / RATE
            sound = lfilter([1], [1, -2 * radius * np.cos(angle), radius**2], sound)
    return (0.1 * sound / sound.std()).astype(np.float32)


def measured(speech):
    return dict(zip(MEASURES, prosody(speech), strict=True))


@pytest.mark.parametrize(("pitch", "tract_cm"), [(110, 17.5), (210, 14.5), (290, 11.5)])
def test_pitch_formants_and_tract_length(pitch, tract_cm):
    found = measured(vowel(pitch, tract_cm))
    assert found["pitch_50_hz"] == pytest.approx(pitch, rel=0.01)
    assert found["f2_50_hz"] == pytest.approx(3 * 35000 / 4 / tract_cm, rel=0.06)
    assert found["tract_cm"] == pytest.approx(tract_cm, rel=0.05)


def test_a_small_childs_pitch():
    assert measured(vowel(560, 10))["pitch_50_hz"] == pytest.approx(560, rel=0.01)


@pytest.mark.parametrize(("measure", "share"), [("jitter", 0.01), ("shimmer", 0.1)])
def test_jitter_and_shimmer(measure, share):
    assert measured(vowel(120))[measure] < share / 5
    assert measured(vowel(120, **{measure: share}))[measure] == pytest.approx(share, rel=0.25)


def test_speaking_rate():
    speech = voice(syllables=12)
    assert measured(speech)["syllables_per_second"] * len(speech) / RATE == pytest.approx(12, abs=1)


def test_a_whisper_has_no_pitch():
    found = measured(np.random.default_rng(0).normal(0, 0.1, RATE).astype(np.float32))
    assert np.isnan(found["pitch_50_hz"])
    assert found["voiced_share"] == 0


def test_distortion_keeps_length_pitch_and_formants():
    clean = vowel(220, 14)
    copies = [distorted(clean, np.random.default_rng(seed)) for seed in range(30)]
    assert {len(copy) for copy in copies} == {len(clean)}
    found = [measured(copy) for copy in copies]
    for name, tolerance in (("pitch_50_hz", 0.01), ("f2_50_hz", 0.05)):
        middle = np.nanmedian([each[name] for each in found])
        assert middle == pytest.approx(measured(clean)[name], rel=tolerance)
