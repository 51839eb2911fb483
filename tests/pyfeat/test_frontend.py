import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyfeat.frontend import mfcc
from pyfeat.frontend.context import add_deltas, subtract_sliding_mean
from pyfeat.frontend.streams import analyse
from pyfeat.pieces import framed
from tests.helpers import frontend, voice

SPEECH = voice() * 32768
TIME = np.arange(32000) / 16000
HISS = np.random.default_rng(0).normal(0, 100, len(TIME))


@given(st.floats(-70, 10))
def test_recording_level_is_not_a_feature(decibels):
    found, expected = (analyse(SPEECH * gain, frontend()) for gain in (10 ** (decibels / 20), 1))
    np.testing.assert_allclose(found.streams["frames"], expected.streams["frames"], atol=0.01)


def test_padding_with_digital_silence_changes_almost_nothing():
    padded, plain = (analyse(np.pad(SPEECH, pad), frontend()) for pad in (48000, 0))
    assert abs(padded.speech_frames - plain.speech_frames) <= 2
    means = [found.streams["frames"].mean(axis=0) for found in (padded, plain)]
    np.testing.assert_allclose(*means, atol=0.5)
    assert (
        len(padded.streams["vad"]) == len(padded.streams["mfcc"]) == len(plain.streams["vad"]) + 600
    )


NOT_SPEECH = {
    "nothing": np.zeros(0),
    "under a frame": SPEECH[4000:4319],
    "one frame": SPEECH[4000:4320],
    "a blip": SPEECH[2000:5000],
    "silence": np.zeros(16000),
    "an offset": np.full(16000, 900),
    "hiss": HISS,
    "padded hiss": np.pad(HISS, 9000),
    "hum": 3000 * np.sin(2 * np.pi * 50 * TIME) + 900 * np.sin(2 * np.pi * 150 * TIME),
    "a tone": 9000 * np.sin(2 * np.pi * 440 * TIME),
}


@pytest.mark.parametrize("preset", ["thesis", "kaldi"])
@pytest.mark.parametrize("name", NOT_SPEECH)
def test_what_is_not_speech_gets_no_frames(name, preset):
    found = analyse(NOT_SPEECH[name].astype(np.float32), frontend(preset))
    assert (found.status, found.speech_frames) == ("no_speech", 0)
    assert found.reason


def test_speech_in_noise_is_still_speech():
    noise = np.random.default_rng(0).normal(0, SPEECH.std() / 2, len(SPEECH))
    assert analyse((SPEECH + noise).astype(np.float32), frontend()).status == "ok"


@pytest.mark.parametrize("decibels", [20, 30])
def test_long_pauses_in_a_noisy_room_are_not_speech_and_do_not_hide_it(decibels):
    padded = np.pad(SPEECH, 20 * 16000)
    noise = np.random.default_rng(0).normal(0, SPEECH.std() / 10 ** (decibels / 20), len(padded))
    found = analyse((padded + noise).astype(np.float32), frontend())
    assert found.speech_frames == pytest.approx(analyse(SPEECH, frontend()).speech_frames, rel=0.1)


def test_mean_normalisation_is_a_setting():
    on, off = (analyse(SPEECH, frontend(cmn=cmn)).streams["frames"] for cmn in (True, False))
    assert on.shape == off.shape == (len(on), 60)
    assert np.abs(on.mean(axis=0)).max() < np.abs(off.mean(axis=0)).max() / 2


@given(st.integers(1, 40), st.integers(2, 50))
def test_the_sliding_mean_is_that_of_each_window(count, window):
    features = np.random.default_rng(count).normal(size=(count, 2)).astype(np.float32)
    starts = (max(0, min(t - window // 2, count - window)) for t in range(count))
    expected = features - [features[start : start + window].mean(axis=0) for start in starts]
    np.testing.assert_allclose(subtract_sliding_mean(features, window), expected, atol=1e-5)


def test_the_deltas_of_a_parabola_are_its_derivatives():
    times = np.arange(30, dtype=np.float32)
    expected = np.column_stack([times**2, 2 * times, np.full(30, 2)])
    np.testing.assert_allclose(add_deltas(expected[:, :1], 2, 3)[6:-6], expected[6:-6], atol=1e-3)


@given(st.integers(150, 600), st.sampled_from(["povey", "hamming"]), st.floats(-3000, 3000))
def test_folded_frames_of_any_length_give_the_plain_spectrum(length, window, offset):
    settings = frontend(frame_ms=(length + 0.5) / 16, window=window)
    samples = SPEECH[4000:6000] + np.float32(offset)
    frames = framed(samples.astype(float), length, 160)
    frames = frames - frames.mean(axis=1, keepdims=True)
    emphasised = frames - 0.97 * np.hstack([frames[:, :1], frames[:, :-1]])
    taper = np.hamming(length) if window == "hamming" else np.hanning(length) ** 0.85
    size = 1 << (length - 1).bit_length()
    powers = abs(np.fft.rfft(emphasised * taper, size)[:, :-1]) ** 2
    ((_, bands, _),) = mfcc.mel_powers(samples, settings)
    np.testing.assert_allclose(bands, powers @ mfcc._mel_filters(settings, size), rtol=0.01)
