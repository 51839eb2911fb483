"""Any recording as one channel of samples on Kaldi's 16-bit scale."""

import io
import os
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import soundfile
import soxr

from pyfeat.errors import UserError

KALDI_SCALE = 32768.0
MAX_HOURS = 3
MAX_OVERSHOOT_SECONDS = 0.5  # as Kaldi's extract-segments
BLOCK_SAMPLES = 1 << 22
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
    try:
        with _open(clip) as sound:
            if sound.samplerate < 2 * highest_hz:
                raise UserError(
                    f"sampled at {sound.samplerate} Hz, but the front end needs "
                    f"{2 * highest_hz:g} Hz"
                )
            blocks = list(_resampled(_blocks(sound, clip), sound, rate))
    except soundfile.LibsndfileError as error:
        raise UserError(
            f"cannot decode it ({error.error_string.rstrip('.')}); convert it to WAV or FLAC"
        ) from None
    except OSError as error:
        raise UserError(error.strerror or str(error)) from None
    powers = sum(np.einsum("tc,tc->c", block, block) for block in blocks)
    if not np.isfinite(powers).all():
        raise UserError("holds samples that are not finite numbers")
    samples = np.concatenate([block[:, np.argmax(powers)] for block in blocks])
    samples *= KALDI_SCALE
    return samples


def _open(clip: Clip) -> soundfile.SoundFile:
    if clip.is_command:
        return _from_bytes(_command_output(clip.source))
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
    if last - first > MAX_HOURS * 3600 * rate:
        raise UserError(f"longer than the limit of {MAX_HOURS} hours; cut it into segments")
    if first:
        sound.seek(first)
    wanted = min(last, length) - first
    for start in range(0, max(wanted, 1), BLOCK_SAMPLES):
        yield sound.read(min(BLOCK_SAMPLES, wanted - start), dtype="float32", always_2d=True)


def _resampled(
    blocks: Iterator[np.ndarray], sound: soundfile.SoundFile, rate: int
) -> Iterator[np.ndarray]:
    """Block by block, so that a long recording is never held at its own rate."""
    if sound.samplerate == rate:
        yield from blocks
        return
    resampler = soxr.ResampleStream(sound.samplerate, rate, sound.channels)
    yield from map(resampler.resample_chunk, blocks)
    yield resampler.resample_chunk(np.empty((0, sound.channels), np.float32), last=True)


@lru_cache(maxsize=1)  # the segments of one recording follow each other
def _command_output(command: str) -> bytes:
    result = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command], stdin=subprocess.DEVNULL, capture_output=True
    )
    if result.returncode:
        complaint = " ".join(os.fsdecode(result.stderr).split())[-200:]
        raise UserError(f"the command ended with status {result.returncode}: {complaint}")
    return result.stdout
