import shutil
import subprocess
import tracemalloc

import numpy as np
import pytest
import soundfile
import soxr

from pyfeat import audio
from pyfeat.audio import Clip, read_clip
from pyfeat.errors import UserError
from pyfeat.frontend.streams import analyse_clip
from tests.helpers import frontend, voice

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
    for start, end in ((0.5, seconds + 0.6), (seconds + 1, seconds + 2)):
        with pytest.raises(UserError, match="past the recording's end"):
            read(wav, start=start, end=end)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("length", [b"\0\0\0\0", b"\xff\xff\xff\xff", b"\0\xf0\xff\x7f"])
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
    with pytest.raises(UserError, match=r"status 127.*no-such-decoder"):
        read("no-such-decoder a.sph | cat", is_command=True)
    monkeypatch.setattr(audio, "MAX_HOURS", 1 / 3600)
    with pytest.raises(UserError, match="longer than the limit"):
        read(wav)


@pytest.mark.parametrize("coding", ["PCM_U8", "ULAW", "ALAW"])
def test_eight_bits_are_decoded(tmp_path, coding):
    soundfile.write(tmp_path / "a.wav", SAMPLES / 32768, 16000, coding)
    assert (read(tmp_path / "a.wav") - SAMPLES).std() < 0.05 * SAMPLES.std()


def test_a_wav_that_was_cut_short_is_read_with_a_warning(wav):
    wav.write_bytes(wav.read_bytes()[: 44 + 20000])
    with pytest.warns(UserWarning, match="shorter than its header says"):
        np.testing.assert_array_equal(read(wav), SAMPLES[:10000])


def test_m4a_goes_through_ffmpeg(wav, tmp_path):
    if not shutil.which("ffmpeg"):
        pytest.skip("ffmpeg is not on PATH")
    subprocess.run(["ffmpeg", "-v", "error", "-i", wav, tmp_path / "-a $b.m4a"], check=True)
    found = read(tmp_path / "-a $b.m4a")[: len(SAMPLES)]
    assert np.corrcoef(found, SAMPLES[: len(found)])[0, 1] > 0.95


@pytest.mark.parametrize(
    ("head", "remedy"),
    [
        (b"\0\0\0\x20ftypM4A ", "ffmpeg -v error -i FILE -f wav - |"),
        (b"NIST_1A\n   1024\nsample_coding -s26 pcm,embedded-shorten-v2.00\n", "sph2pipe -f wav"),
    ],
)
def test_formats_that_need_a_program_say_which(tmp_path, monkeypatch, head, remedy):
    (tmp_path / "a.wav").write_bytes(head.ljust(2000))
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UserError) as raised:
        read(tmp_path / "a.wav")
    assert remedy in str(raised.value)


def test_the_same_audio_gives_the_same_features_under_any_name(wav, tmp_path):
    names = wav, shutil.copy(wav, tmp_path / "b.wav")
    first, second = (analyse_clip(Clip(str(name)), frontend()).streams for name in names)
    np.testing.assert_array_equal(first["frames"], second["frames"])


@pytest.mark.parametrize("count", [0, 319, 320])
def test_a_frame_or_less_is_no_speech(tmp_path, count):
    soundfile.write(tmp_path / "a.wav", SAMPLES[4000:][:count] / 32768, 16000)
    found = analyse_clip(Clip(str(tmp_path / "a.wav")), frontend())
    assert (found.status, bool(found.reason)) == ("no_speech", True)


def test_a_long_recording_is_framed_in_blocks_and_its_pipe_runs_once(tmp_path):
    soundfile.write(tmp_path / "a.wav", long := np.tile(SAMPLES / 32768, 160), 16000)
    tracemalloc.start()
    assert analyse_clip(Clip(str(tmp_path / "a.wav")), frontend()).status == "ok"
    whole = tracemalloc.get_traced_memory()[1]
    tracemalloc.reset_peak()
    read(tmp_path / "a.wav", start=200, end=201)
    part = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert whole < 16 * len(long)  # an hour then takes under 1 GB
    assert part < len(long) / 2
    for start in range(5):
        read(f"echo >>{tmp_path}/runs; cat {tmp_path}/a.wav", is_command=True, start=start, end=9)
    assert (tmp_path / "runs").read_text() == "\n"
