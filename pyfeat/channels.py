"""Which of a recording's channels to hear, and whether they hold different speech."""

from collections.abc import Sequence

import numpy as np

from pyfeat.errors import UserError

MIX, LOUDEST = "mix", "loudest"
MAX_CHANNELS = 64
_NAMES = {"left": "1", "l": "1", "a": "1", "right": "2", "r": "2", "b": "2", "both": MIX}

FRAME, BANDS, MAX_FRAMES = 1024, 16, 4000
UNUSED_DB = 40  # below the loudest channel
LEAST_SWING_DB = 12  # hiss and hum swing less
LOUD_DB, OWN_DB = 20, 15
OWN_SHARE = 0.03  # one voice in a very live room gives up to 0.02, and two that take turns 0.1 to 1
LEAST_OWN_FRAMES = 4  # a click or a knock takes fewer


def parse_channel(text: str) -> str:
    """A number from 1, `mix`, `loudest`, or empty for no choice."""
    word = text.strip().lower().removesuffix(".0")
    word = _NAMES.get(word, word)
    if word.isdecimal() and len(word) < 4 and 1 <= int(word) <= MAX_CHANNELS:
        return str(int(word))
    if word not in ("", MIX, LOUDEST):
        raise ValueError(f"a channel is a number from 1, left, right, {MIX} or {LOUDEST}")
    return word


def narrowed(block: np.ndarray, channel: str) -> np.ndarray:
    """A block of frames with only the chosen channel, where that needs no look at the rest."""
    if channel == MIX:
        return np.asarray(block.mean(axis=1, keepdims=True))
    if not channel.isdecimal():
        return block
    if int(channel) > block.shape[1]:
        raise UserError(f"channel {channel} is asked for, but it has {block.shape[1]}")
    return np.ascontiguousarray(block[:, int(channel) - 1, None])


def loudest_of(channels: Sequence[np.ndarray], is_chosen: bool) -> np.ndarray:
    powers = [np.einsum("t,t->", samples, samples) for samples in channels]
    if not np.isfinite(powers).all():
        raise UserError("holds samples that are not finite numbers")
    first = int(np.argmax(powers))
    for other, power in enumerate([] if is_chosen else powers):
        is_used = other != first and power > powers[first] * 10 ** (-UNUSED_DB / 10)
        if is_used and own_share(channels[other], channels[first]) > OWN_SHARE:
            raise UserError(
                f"channels {min(first, other) + 1} and {max(first, other) + 1} carry different "
                f"speech; choose one, {MIX} or {LOUDEST} with the setting, option or column channel"
            )
    return channels[first]


def own_share(samples: np.ndarray, loudest: np.ndarray) -> float:
    """The share of a channel's loud moments and bands in which the loudest channel is quiet.

    Another microphone's level, colour, delay and echo leave it near 0, and so does a steady noise.
    """
    if len(samples) < 8 * FRAME or np.array_equal(samples, loudest):
        return 0
    own, theirs = _levels(samples), _levels(loudest)
    tops, floors = np.percentile(own, [98, 10], axis=0)
    is_loud = own > np.maximum(tops - LOUD_DB, floors + LEAST_SWING_DB)
    # An echo rings on for a while, and the other microphone may be nearer or farther.
    shifts = [np.roll(theirs, shift, axis=0) for shift in (-1, 0, 1, 2)]
    heard = np.max(shifts, axis=0) - np.percentile(theirs, 98, axis=0)
    is_own = is_loud & (own - tops - heard > OWN_DB)
    return (
        float(is_own.sum() / is_loud.sum()) if is_own.any(axis=1).sum() >= LEAST_OWN_FRAMES else 0
    )


def _levels(samples: np.ndarray) -> np.ndarray:
    """Decibels per frame and band, of the lower half of the spectrum."""
    count = len(samples) // FRAME
    frames = samples[: count * FRAME].reshape(count, FRAME)
    if count > MAX_FRAMES:  # runs of neighbours, spread over the whole
        starts = np.linspace(0, count - 100, MAX_FRAMES // 100).astype(int)
        frames = frames[np.add.outer(starts, np.arange(100)).ravel()]
    spectra = np.fft.rfft(frames * np.hanning(FRAME).astype(np.float32))
    lower = spectra[:, 4 : 4 + FRAME // 4]
    powers = np.square(np.abs(lower)).reshape(len(frames), BANDS, -1).sum(axis=2)
    return np.asarray(10 * np.log10(powers + 1e-12))
