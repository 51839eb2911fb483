import numpy as np
import pytest
import soundfile
from scipy.signal import fftconvolve

from pyfeat.audio import Clip, read_clip
from pyfeat.errors import UserError
from pynnet import Predictor
from tests.helpers import voice

RNG = np.random.default_rng(0)
CHILD, ADULT = np.zeros((2, 64000), np.float32)
CHILD[:24000], ADULT[32000:56000] = voice(1, 7)[:24000], voice(2, 35, "m")[:24000]
ROOM = RNG.normal(size=6000) * np.geomspace(0.02, 2e-5, 6000)


def read(folder, left, right, channel=""):
    soundfile.write(folder / "a.wav", np.column_stack([left, right]), 16000, "FLOAT")
    return read_clip(Clip(str(folder / "a.wav"), channel=channel), 16000, 3700) / 32768


@pytest.mark.parametrize(
    "other",
    [
        -CHILD * 0.99,
        np.zeros(64000),
        RNG.normal(0, 0.01, 64000),
        np.eye(1, 64000, 50000)[0] + RNG.normal(0, 0.001, 64000),
        fftconvolve(CHILD, ROOM)[:64000],
    ],
    ids=["inverted", "unused", "hiss", "a click", "across the room"],
)
def test_one_voice_needs_no_choice(tmp_path, other):
    np.testing.assert_array_equal(read(tmp_path, other, CHILD), CHILD)


@pytest.mark.parametrize("bleed", [0, 0.1])
def test_two_voices_need_one(tmp_path, bleed):
    both = CHILD + bleed * ADULT, ADULT + bleed * CHILD
    with pytest.raises(UserError, match="channels 1 and 2 carry different speech"):
        read(tmp_path, *both)
    np.testing.assert_array_equal(read(tmp_path, *both, "2"), both[1])
    np.testing.assert_allclose(read(tmp_path, *both, "mix"), np.mean(both, axis=0), atol=1e-6)
    assert any(np.array_equal(read(tmp_path, *both, "loudest"), each) for each in both)
    with pytest.raises(UserError, match="channel 3 is asked for, but it has 2"):
        read(tmp_path, *both, "3")


def test_arrays_need_the_choice_too():
    stereo = np.array([CHILD, ADULT])
    assert Predictor().predict(stereo, 16000)[0]["status"] == "error"
    assert Predictor(channel="right").predict(stereo, 16000) == Predictor().predict(ADULT, 16000)
