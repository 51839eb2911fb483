"""Any recording as one channel of samples on Kaldi's 16-bit scale."""

import io
import os
import subprocess
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import soundfile
import soxr

from pyfeat.errors import UserError

KALDI_SCALE = 32768.0
MAX_HOURS = 3
MAX_OVERSHOOT_SECONDS = 0.5  # as Kaldi's extract-segments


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
            found_rate = sound.samplerate
            if found_rate < 2 * highest_hz:
                raise UserError(
                    f"sampled at {found_rate} Hz, but the front end needs {2 * highest_hz:g} Hz"
                )
            channels = _read_span(sound, clip)
    except soundfile.LibsndfileError as error:
        raise UserError(
            f"cannot decode it ({error.error_string.rstrip('.')}); convert it to WAV or FLAC"
        ) from None
    except OSError as error:
        raise UserError(error.strerror or str(error)) from None
    if not np.isfinite(channels).all():
        raise UserError("holds samples that are not finite numbers")
    loudest = np.einsum("tc,tc->c", channels, channels).argmax() if channels.shape[1] > 1 else 0
    samples = channels[:, loudest] * np.float32(KALDI_SCALE)
    return samples if found_rate == rate else np.asarray(soxr.resample(samples, found_rate, rate))


def _open(clip: Clip) -> soundfile.SoundFile:
    if clip.is_command:
        return soundfile.SoundFile(io.BytesIO(_command_output(clip.source)))
    # Opened here, since libsndfile does not say why a file cannot be opened.
    with open(clip.source, "rb") as file:
        return soundfile.SoundFile(os.dup(file.fileno()))


def _read_span(sound: soundfile.SoundFile, clip: Clip) -> np.ndarray:
    rate, length = sound.samplerate, sound.frames
    first = int(clip.start * rate + 0.5)
    last = length if clip.end < 0 else int(clip.end * rate + 0.5)
    if first > length or last > length + MAX_OVERSHOOT_SECONDS * rate:
        raise UserError(f"the segment lies past the recording's end, at {length / rate:.2f} s")
    if last - first > MAX_HOURS * 3600 * rate:
        raise UserError(f"longer than the limit of {MAX_HOURS} hours; cut it into segments")
    if first:
        sound.seek(first)
    return np.asarray(sound.read(min(last, length) - first, dtype="float32", always_2d=True))


@lru_cache(maxsize=1)  # the segments of one recording follow each other
def _command_output(command: str) -> bytes:
    result = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command], stdin=subprocess.DEVNULL, capture_output=True
    )
    if result.returncode:
        complaint = " ".join(os.fsdecode(result.stderr).split())[-200:]
        raise UserError(f"the command ended with status {result.returncode}: {complaint}")
    # A program that writes WAV to a pipe cannot go back to fill in the length, and some leave 0.
    header, rest = result.stdout[:256], result.stdout[256:]
    if header.startswith(b"RIFF"):
        header = header.replace(b"data\0\0\0\0", b"data\xff\xff\xff\xff", 1)
    return header + rest
