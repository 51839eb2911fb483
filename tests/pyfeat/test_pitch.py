import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyfeat.frontend.pitch import pitch_track

RATE = 16000
TIMES = np.arange(RATE // 4) / RATE


@given(st.floats(65, 580), st.sampled_from([1, 2]))
def test_pitch_is_found_from_men_to_small_children_even_without_its_fundamental(hertz, lowest):
    harmonics = np.arange(lowest, 7)[:, None]
    samples = (np.sin(2 * np.pi * hertz * harmonics * TIMES) / harmonics).sum(axis=0) + 5
    assert pitch_track(np.float32(3000 * samples), RATE, 160) == pytest.approx(hertz, rel=0.01)


@pytest.mark.parametrize("level", [0, 1000])
@pytest.mark.parametrize("length", [0, 100, 8000])
def test_silence_and_noise_have_no_pitch(level, length):
    samples = np.random.default_rng(0).normal(0, level, length).astype(np.float32)
    assert np.isnan(pitch_track(samples, RATE, 160)).all()


def test_hum_in_the_pauses_is_passed_over():
    voice, hum = (np.sin(2 * np.pi * hertz * TIMES) for hertz in (300, 100))
    track = pitch_track(np.r_[hum, hum, 100 * voice], RATE, 160)
    assert np.nanmedian(track) == pytest.approx(300, rel=0.01)
