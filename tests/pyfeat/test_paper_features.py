"""Each of the papers' measures on signals whose true value is known."""

import csv

import numpy as np
import pytest
import soundfile

from pyfeat.frontend.shape import spectral_shapes
from pyfeat.frontend.speech_streams import ENCODER, SPEECH_STREAMS, WORD_RATE, stream_maker
from pyfeat.papers import antwi, kuppusamy, mullins
from tests.helpers import voice, voxage
from tests.pyfeat.test_prosody import vowel

RATE = 16000
TIME = np.arange(4 * RATE) / RATE


def tone(hertz, seconds=4.0):
    return np.sin(2 * np.pi * hertz * TIME[: int(seconds * RATE)]).astype(np.float32)


def bursts(per_second):
    return tone(300) * np.float32(np.sin(np.pi * per_second * TIME) ** 8)


def test_the_shape_of_a_click_and_of_tones():
    frames = np.array([np.eye(400)[200], tone(1000)[:400], (tone(1000) + tone(3000))[:400]])
    click, one, two = spectral_shapes(frames, RATE)
    assert click == pytest.approx([0, 4000, 1, 1], abs=1e-4)
    assert (one[1], two[1]) == pytest.approx((1000, 2000), rel=0.01)
    assert one[0] == pytest.approx(1 / 25, rel=0.05)  # all of it lies in bin 25
    assert one[2] < 0.001
    assert two[3] - one[3] == pytest.approx(np.log(2) / np.log(201), abs=1e-3)


def test_each_frame_has_its_pitch_jitter_and_shimmer():
    speech = np.concatenate([vowel(120, jitter=0.01), vowel(240, shimmer=0.1)])
    frames = kuppusamy.voice_frames(speech)
    assert len(frames) == len(kuppusamy.mfcc_plp(speech))
    first, second = (np.nanmedian(half, axis=0) for half in np.array_split(frames[:, 4:], 2))
    assert (first[0], second[1]) == pytest.approx((0.01, 0.1), rel=0.3)
    assert second[2] - first[2] == pytest.approx(12, abs=0.1)
    assert first[3] == pytest.approx(0, abs=0.05)


@pytest.mark.parametrize("per_second", [2, 5])
def test_cadence_and_tempo_count_the_bursts(per_second):
    vector = antwi.spectrum_cadence(bursts(per_second))
    assert vector.shape == (338,)
    assert vector[:256].argmax() == 300 // 16
    assert vector[256] == pytest.approx(300, rel=0.01)
    assert vector[257:].sum() == 4 * per_second
    assert mullins.timing(bursts(per_second))[1] == pytest.approx(per_second, rel=0.1)


def test_trimming_gives_the_duration_and_the_rate_of_words():
    padded = np.pad(tone(200, 1.5), RATE // 2)
    assert mullins.timing(padded)[0] == pytest.approx(1.5, abs=0.02)
    assert mullins.word_rate(padded, "one two three") == pytest.approx(2, abs=0.03)
    assert mullins.f0(padded) == pytest.approx(200, rel=0.01)


def test_compression_halves_the_decibels_above_its_threshold():
    for level, expected in ((-30, -30), (-10, -15)):
        found = mullins.compressed(tone(500) * 2**0.5 * 10 ** (level / 20))
        assert 20 * np.log10(found.std()) == pytest.approx(expected, abs=0.1)


def test_preemphasis_lifts_high_tones_and_level_does_not_matter():
    spectrum = abs(np.fft.rfft(mullins.conditioned(tone(200) + tone(4000)), 4 * RATE))
    gains = abs(1 - 0.97 * np.exp(-2j * np.pi * np.array([200, 4000]) / RATE))
    assert spectrum[16000] / spectrum[800] == pytest.approx(gains[1] / gains[0], rel=0.02)
    np.testing.assert_allclose(
        mullins.mean_mfcc(voice()), mullins.mean_mfcc(voice() / 8), atol=0.01
    )


def test_the_image_shows_when_and_where_a_tone_is():
    image = mullins.mel_image(np.concatenate([tone(1000, 1), tone(4000, 1)])).reshape(32, 32)
    # Slaney's scale has 1000 Hz at mel 15 and 4000 Hz at 35.2, of 45.2 over 33 steps.
    assert image.argmax(axis=0)[[4, 28]].tolist() == [10, 25]


@pytest.mark.parametrize("name", sorted(set(SPEECH_STREAMS) - {ENCODER, WORD_RATE}))
def test_a_short_whisper_gives_the_same_shape_as_speech(name):
    make, noise = stream_maker(name, None), np.random.default_rng(0).normal(0, 0.1, 4000)
    short, usual = make(noise.astype(np.float32)), make(voice())
    assert short.shape[-1] == usual.shape[-1]
    assert not np.isinf(short).any()


def test_measures_are_exported_per_utterance(tmp_path):
    soundfile.write(tmp_path / "a.wav", vowel(240, 12, shimmer=0.1), RATE)  # sustained
    (tmp_path / "wav.scp").write_text("r a.wav\nlost lost.wav\n")
    (tmp_path / "segments").write_text("=u r 0 -1\nv lost 0 1\n")
    (tmp_path / "utt2spk").write_text("=u s\nv s\n")
    good, bad = csv.DictReader(voxage("measure", tmp_path, status=1).stdout.splitlines())
    assert (good["utt"], good["status"], bad["status"], bad["jitter"]) == ("'=u", "ok", "error", "")
    assert float(good["pitch_50_hz"]) == pytest.approx(240, rel=0.01)
    assert float(good["shimmer"]) == pytest.approx(0.1, rel=0.3)
    assert 0 < float(good["spectral_entropy"]) < 1
    (same,) = csv.DictReader(voxage("measure", tmp_path / "a.wav").stdout.splitlines())
    assert same.items() <= good.items()
