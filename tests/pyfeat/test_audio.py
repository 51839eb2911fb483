import numpy as np
import pytest
import soundfile
import soxr

from pyfeat import audio
from pyfeat.audio import Clip, read_clip
from pyfeat.errors import UserError
from tests.helpers import voice

SAMPLES = np.round(voice() * 32768)


def read(path, **span):
    return read_clip(Clip(str(path), **span), 16000, 3700)


@pytest.fixture
def wav(tmp_path):
    soundfile.write(tmp_path / "a.wav", SAMPLES.astype(np.int16), 16000)
    return tmp_path / "a.wav"


@pytest.mark.parametrize(
    ("container", "coding"),
    [
        ("WAV", "PCM_24"),
        ("WAV", "FLOAT"),
        ("WAVEX", "PCM_16"),
        ("FLAC", "PCM_16"),
        ("NIST", "PCM_16"),
    ],
)
def test_lossless_encodings_give_kaldis_samples(tmp_path, container, coding):
    soundfile.write(tmp_path / "a.WAV", SAMPLES / 32768, 16000, coding, format=container)
    np.testing.assert_allclose(read(tmp_path / "a.WAV"), SAMPLES, atol=0.01)


def test_mp3_is_read(tmp_path):
    soundfile.write(tmp_path / "a.mp3", SAMPLES / 32768, 16000)
    assert read(tmp_path / "a.mp3").std() == pytest.approx(SAMPLES.std(), rel=0.1)


def test_the_loudest_channel_is_taken_and_resampled(tmp_path):
    loud = soxr.resample(SAMPLES / 32768, 16000, 44100)
    soundfile.write(tmp_path / "a.wav", np.column_stack([-loud / 9, loud]), 44100)
    assert np.corrcoef(read(tmp_path / "a.wav")[:20000], SAMPLES[:20000])[0, 1] > 0.999


def test_segments_follow_kaldis_rules(wav):
    seconds = len(SAMPLES) / 16000
    np.testing.assert_array_equal(read(wav, start=0.5, end=1.0), SAMPLES[8000:16000])
    for end in (-1, seconds + 0.4):
        np.testing.assert_array_equal(read(wav, start=0.5, end=end), SAMPLES[8000:])
    with pytest.raises(UserError, match="past the recording's end"):
        read(wav, start=0.5, end=seconds + 0.6)


@pytest.mark.parametrize("length", [b"\0\0\0\0", b"\xff\xff\xff\xff"])
def test_a_wav_of_unknown_length_is_whole(wav, length):
    raw = wav.read_bytes()
    wav.write_bytes(raw[:40] + length + raw[44:])
    np.testing.assert_array_equal(read(f"cat {wav}", is_command=True), SAMPLES)
    np.testing.assert_array_equal(read(wav), SAMPLES)


def test_reading_in_blocks_changes_nothing(tmp_path, monkeypatch):
    soundfile.write(tmp_path / "a.wav", np.column_stack([SAMPLES / 9, SAMPLES]) / 32768, 44100)
    whole = read(tmp_path / "a.wav")
    monkeypatch.setattr(audio, "BLOCK_SAMPLES", 1000)
    np.testing.assert_allclose(read(tmp_path / "a.wav"), whole, atol=0.01)
    assert len(whole) == round(len(SAMPLES) * 16000 / 44100)


def test_faults_are_named(wav, tmp_path, monkeypatch):
    (tmp_path / "text.wav").write_text("not audio")
    soundfile.write(tmp_path / "nan.wav", np.full(999, np.nan), 16000, "FLOAT")
    soundfile.write(tmp_path / "low.wav", np.zeros(999), 6000)
    faults = {"text": "cannot decode", "nan": "not finite", "low": "6000 Hz.*7400", "no": "No such"}
    for name, message in faults.items():
        with pytest.raises(UserError, match=message):
            read(tmp_path / f"{name}.wav")
    with pytest.raises(UserError, match="status 3: broke"):
        read(f"head -c 9044 {wav}; echo broke >&2; exit 3", is_command=True)
    monkeypatch.setattr(audio, "MAX_HOURS", 1 / 3600)
    with pytest.raises(UserError, match="longer than the limit"):
        read(wav)
