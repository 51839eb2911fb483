"""Any recording as one channel of samples on Kaldi's 16-bit scale."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import soundfile
import soxr

from pyfeat.channels import MAX_CHANNELS, loudest_of, narrowed
from pyfeat.errors import UserError
from pyfeat.sound_files import is_cut_short, open_sound

KALDI_SCALE = 32768.0
MAX_HOURS = 3
MAX_OVERSHOOT_SECONDS = 0.5  # as Kaldi's extract-segments
BLOCK_SAMPLES = 1 << 18
UNKNOWN_LENGTH = (1 << 63) - 1  # as libsndfile reports it


@dataclass(frozen=True, slots=True)
class Clip:
    """A file or, from a wav.scp line that ends in `|`, a command; `end` -1 is the file's end."""

    source: str
    is_command: bool = False
    start: float = 0.0
    end: float = -1.0
    channel: str = ""  # as `parse_channel` gives it
    turns: tuple[tuple[float, float], ...] | None = None  # only these stretches, end to end
    fault: str = ""  # why it cannot be read, if that is known already

    def pieces(self) -> list["Clip"]:
        """One for each turn."""
        if self.turns is None:
            return [self]
        return [replace(self, start=start, end=end, turns=None) for start, end in self.turns]


def read_clip(clip: Clip, rate: int, highest_hz: float) -> np.ndarray:
    """One channel at `rate`, from audio that holds frequencies up to `highest_hz`."""
    return _one_channel(_decoded(clip, rate, highest_hz), clip.channel)


def read_windows(clip: Clip, rate: int, highest_hz: float, size: int) -> Iterator[np.ndarray]:
    """As `read_clip`, `size` samples at a time; which channel is loudest is judged in each."""
    rest = None
    for block in _decoded(clip, rate, highest_hz):
        held = block if rest is None else np.concatenate([rest, block])
        *whole, rest = windows_of(held, size)
        yield from (_one_channel([window], clip.channel) for window in whole)
    assert rest is not None
    yield _one_channel([rest], clip.channel)


def windows_of(samples: np.ndarray, size: int) -> list[np.ndarray]:
    """A rest of half a window or less joins the last one."""
    return np.split(samples, range(size, len(samples) - size // 2, size))


def read_array(
    array: np.ndarray, own_rate: int, rate: int, highest_hz: float, channel: str = ""
) -> np.ndarray:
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
    return _one_channel(_resampled(blocks, own_rate, channel, rate), channel)


def _decoded(clip: Clip, rate: int, highest_hz: float) -> Iterator[np.ndarray]:
    if clip.fault:
        raise UserError(clip.fault)
    try:
        with open_sound(clip.source, clip.is_command) as sound:
            _require_rate(sound.samplerate, highest_hz)
            if not clip.is_command and is_cut_short(sound):
                warnings.warn(f"{clip.source} is shorter than its header says", stacklevel=1)
            yield from _resampled(_blocks(sound, clip), sound.samplerate, clip.channel, rate)
    except soundfile.LibsndfileError as error:
        raise UserError(
            f"cannot decode it ({error.error_string.rstrip('.')}); convert it to WAV or FLAC"
        ) from None
    except OSError as error:
        raise UserError(error.strerror or str(error)) from None


def _one_channel(blocks: Iterable[np.ndarray], channel: str) -> np.ndarray:
    channels: defaultdict[int, bytearray] = defaultdict(bytearray)  # which grows without a copy
    for block in blocks:
        for number, samples in enumerate(block.T):
            channels[number] += np.ascontiguousarray(samples).data
    arrays = [np.frombuffer(each, np.float32) for each in channels.values()]
    chosen = loudest_of(arrays, bool(channel))
    chosen *= KALDI_SCALE
    return chosen


def _require_rate(rate: int, highest_hz: float) -> None:
    if rate < 2 * highest_hz:
        raise UserError(f"sampled at {rate} Hz, but the front end needs {2 * highest_hz:g} Hz")


def _require_length(samples: int, rate: int) -> None:
    if samples > MAX_HOURS * 3600 * rate:
        raise UserError(f"longer than the limit of {MAX_HOURS} hours; cut it into segments")


def _blocks(sound: soundfile.SoundFile, clip: Clip) -> Iterator[np.ndarray]:
    """At least one, which may be empty."""
    spans = [_span(sound, piece) for piece in clip.pieces()] or [(0, 0)]
    _require_length(sum(count for _, count in spans), sound.samplerate)
    for first, count in spans:
        if first:
            sound.seek(first)
        for start in range(0, max(count, 1), BLOCK_SAMPLES):
            yield _read(sound, min(BLOCK_SAMPLES, count - start))


def _read(sound: soundfile.SoundFile, count: int) -> np.ndarray:
    if sound.subtype != "PCM_16":
        return np.asarray(sound.read(count, dtype="float32", always_2d=True))
    # libsndfile would convert them a few kilobytes at a time, which takes three times as long.
    return np.asarray(
        sound.read(count, dtype="int16", always_2d=True) * np.float32(1 / KALDI_SCALE)
    )


def _span(sound: soundfile.SoundFile, clip: Clip) -> tuple[int, int]:
    """Its first sample, and how many it has."""
    rate, length = sound.samplerate, sound.frames
    first = int(clip.start * rate + 0.5)
    last = length if clip.end < 0 else int(clip.end * rate + 0.5)
    if last == UNKNOWN_LENGTH:
        raise UserError("its header gives no length, as when written to a pipe; encode it again")
    if first > length or last > length + MAX_OVERSHOOT_SECONDS * rate:
        raise UserError(f"the segment lies past the recording's end, at {length / rate:.2f} s")
    return first, min(last, length) - first


def _resampled(
    blocks: Iterator[np.ndarray], own_rate: int, channel: str, rate: int
) -> Iterator[np.ndarray]:
    """Block by block, so that a long recording is never held at its own rate."""
    kept = (narrowed(block, channel) for block in blocks)
    if own_rate == rate:
        yield from kept
        return
    first = next(kept)
    resampler = soxr.ResampleStream(own_rate, rate, first.shape[1])
    yield resampler.resample_chunk(first)
    yield from map(resampler.resample_chunk, kept)
    yield resampler.resample_chunk(first[:0], last=True)
