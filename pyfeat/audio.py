"""Any recording as one channel of samples on Kaldi's 16-bit scale."""

import io
import os
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import soundfile
import soxr

from pyfeat.errors import UserError

KALDI_SCALE = 32768.0
MAX_HOURS = 3
MAX_CHANNELS = 64
MAX_OVERSHOOT_SECONDS = 0.5  # as Kaldi's extract-segments
BLOCK_SAMPLES = 1 << 18
HEADER_BYTES = 4096
UNKNOWN_LENGTH = (1 << 63) - 1  # as libsndfile reports it


@dataclass(frozen=True)
class Clip:
    """A file or, from a wav.scp line that ends in `|`, a command; `end` -1 is the file's end."""

    source: str
    is_command: bool = False
    start: float = 0.0
    end: float = -1.0


def read_clip(clip: Clip, rate: int, highest_hz: float) -> np.ndarray:
    """The loudest channel at `rate`, from audio that holds frequencies up to `highest_hz`."""
    return _loudest_channel(_decoded(clip, rate, highest_hz))


def read_windows(clip: Clip, rate: int, highest_hz: float, size: int) -> Iterator[np.ndarray]:
    """As `read_clip`, `size` samples at a time, each from the channel that is loudest there."""
    rest = None
    for block in _decoded(clip, rate, highest_hz):
        held = block if rest is None else np.concatenate([rest, block])
        *whole, rest = windows_of(held, size)
        yield from (_loudest_channel([window]) for window in whole)
    assert rest is not None
    yield _loudest_channel([rest])


def windows_of(samples: np.ndarray, size: int) -> list[np.ndarray]:
    """A rest of half a window or less joins the last one."""
    return np.split(samples, range(size, len(samples) - size // 2, size))


def read_array(array: np.ndarray, own_rate: int, rate: int, highest_hz: float) -> np.ndarray:
    """As `read_clip`, of samples with any channels along the shorter axis."""
    if array.ndim not in (1, 2) or array.dtype.kind not in "iuf":
        raise UserError("an array of samples holds real numbers, in one or two dimensions")
    _require_rate(own_rate, highest_hz)
    frames = np.atleast_2d(array)
    frames = frames.T if len(frames) <= frames.shape[1] or array.ndim == 1 else frames
    if not 0 < frames.shape[1] <= MAX_CHANNELS:
        raise UserError(f"an array holds one recording of 1 to {MAX_CHANNELS} channels")
    _require_length(len(frames), own_rate)
    scale = 1 if array.dtype.kind == "f" else 2.0 ** (8 * array.dtype.itemsize - 1)
    blocks = (
        frames[start : start + BLOCK_SAMPLES].astype(np.float32, order="C") / np.float32(scale)
        for start in range(0, max(len(frames), 1), BLOCK_SAMPLES)
    )
    return _loudest_channel(_resampled(blocks, own_rate, frames.shape[1], rate))


def _decoded(clip: Clip, rate: int, highest_hz: float) -> Iterator[np.ndarray]:
    try:
        with _open(clip) as sound:
            _require_rate(sound.samplerate, highest_hz)
            yield from _resampled(_blocks(sound, clip), sound.samplerate, sound.channels, rate)
    except soundfile.LibsndfileError as error:
        raise UserError(
            f"cannot decode it ({error.error_string.rstrip('.')}); convert it to WAV or FLAC"
        ) from None
    except OSError as error:
        raise UserError(error.strerror or str(error)) from None


def _loudest_channel(blocks: Iterable[np.ndarray]) -> np.ndarray:
    channels: defaultdict[int, bytearray] = defaultdict(bytearray)  # which grows without a copy
    for block in blocks:
        for number, samples in enumerate(block.T):
            channels[number] += np.ascontiguousarray(samples).data
    arrays = [np.frombuffer(channel, np.float32) for channel in channels.values()]
    powers = [np.einsum("t,t->", samples, samples) for samples in arrays]
    if not np.isfinite(powers).all():
        raise UserError("holds samples that are not finite numbers")
    loudest = arrays[int(np.argmax(powers))]
    loudest *= KALDI_SCALE
    return loudest


def _require_rate(rate: int, highest_hz: float) -> None:
    if rate < 2 * highest_hz:
        raise UserError(f"sampled at {rate} Hz, but the front end needs {2 * highest_hz:g} Hz")


def _require_length(samples: int, rate: int) -> None:
    if samples > MAX_HOURS * 3600 * rate:
        raise UserError(f"longer than the limit of {MAX_HOURS} hours; cut it into segments")


def _open(clip: Clip) -> soundfile.SoundFile:
    if clip.is_command:
        return _from_bytes(_command_output(clip.source))
    if not clip.source or "\0" in clip.source:
        raise UserError("the path is empty" if not clip.source else "the path holds a null byte")
    # Opened here, since libsndfile does not say why a file cannot be opened.
    with open(clip.source, "rb", buffering=0) as file:
        sound = soundfile.SoundFile(os.dup(file.fileno()))
    if sound.frames:
        return sound
    sound.close()
    return _from_bytes(Path(clip.source).read_bytes())


def _from_bytes(raw: bytes) -> soundfile.SoundFile:
    # A program that streams WAV cannot go back to fill in the length, and some leave 0.
    if raw.startswith(b"RIFF") and b"data\0\0\0\0" in raw[:HEADER_BYTES]:
        raw = raw.replace(b"data\0\0\0\0", b"data\xff\xff\xff\xff", 1)
    return soundfile.SoundFile(io.BytesIO(raw))


def _blocks(sound: soundfile.SoundFile, clip: Clip) -> Iterator[np.ndarray]:
    """At least one, which may be empty."""
    rate, length = sound.samplerate, sound.frames
    first = int(clip.start * rate + 0.5)
    last = length if clip.end < 0 else int(clip.end * rate + 0.5)
    if last == UNKNOWN_LENGTH:
        raise UserError("its header gives no length, as when written to a pipe; encode it again")
    if first > length or last > length + MAX_OVERSHOOT_SECONDS * rate:
        raise UserError(f"the segment lies past the recording's end, at {length / rate:.2f} s")
    _require_length(last - first, rate)
    if first:
        sound.seek(first)
    wanted = min(last, length) - first
    for start in range(0, max(wanted, 1), BLOCK_SAMPLES):
        yield sound.read(min(BLOCK_SAMPLES, wanted - start), dtype="float32", always_2d=True)


def _resampled(
    blocks: Iterator[np.ndarray], own_rate: int, channels: int, rate: int
) -> Iterator[np.ndarray]:
    """Block by block, so that a long recording is never held at its own rate."""
    if own_rate == rate:
        yield from blocks
        return
    resampler = soxr.ResampleStream(own_rate, rate, channels)
    yield from map(resampler.resample_chunk, blocks)
    yield resampler.resample_chunk(np.empty((0, channels), np.float32), last=True)


@lru_cache(maxsize=1)  # the segments of one recording follow each other
def _command_output(command: str) -> bytes:
    result = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command], stdin=subprocess.DEVNULL, capture_output=True
    )
    if result.returncode:
        complaint = " ".join(os.fsdecode(result.stderr).split())[-200:]
        raise UserError(f"the command ended with status {result.returncode}: {complaint}")
    return result.stdout
