"""A small separable problem, in which age and gender show in every stream."""

import numpy as np

from pyfeat.corpus.traits import describe_traits, with_derived
from pyfeat.frontend.speech_streams import SPEECH_VECTORS
from pynnet.recipe.resolving import resolve_settings
from pynnet.systems.contract import Examples, Fitting
from pynnet.systems.system import System

GROUPS = ["0to8", "9to12", "13to17", "18plus"]
TRAITS = describe_traits({"gender": {"a": "f", "b": "m"}, "age": {"a": 6.0}}, GROUPS)


def spec_of(name, **changes):
    changes = {f"system.{name}.{key}": value for key, value in changes.items()}
    return resolve_settings(None, None, {"systems": name, **changes}).system[name]


def examples(seed, count=160, ages=(6, 11, 15, 22), noise=0.5, frames=(20, 40)):
    rng = np.random.default_rng(seed)
    utts = [f"{seed}-{index}" for index in range(count)]
    group, male = np.arange(count) // 4 % len(ages), np.arange(count) // 16 % 2
    means = np.hstack([np.eye(4)[group], np.eye(2)[male]]).repeat(3, axis=1) * 2
    streams = {"ivector": (means + rng.normal(0, noise, means.shape)).astype(np.float32)}
    streams["mfcc"] = [
        (mean + rng.normal(0, noise, (rng.integers(*frames), len(mean)))).astype(np.float32)
        for mean in means
    ]
    streams["vad"] = [np.float32(np.arange(len(mfcc)) % 7 > 0) for mfcc in streams["mfcc"]]
    streams["logmel"] = [mfcc[:, np.arange(80) % mfcc.shape[1]] / 2 for mfcc in streams["mfcc"]]
    streams["mfcc_plp"] = streams["voice_frames"] = streams["mfcc"]
    for name in SPEECH_VECTORS:
        streams[name] = (means + rng.normal(0, noise, means.shape)).astype(np.float32)
    streams["mel_image"] = np.tile(streams["mel_image"], 16)  # 9 rows of 32
    streams["prosody"][::9, 0] = np.nan
    labels = {
        "gender": {utt: "fm"[index] for utt, index in zip(utts, male, strict=True)},
        "age": {utt: float(ages[index]) for utt, index in zip(utts, group, strict=True)},
    }
    return Examples(
        utts,
        {name: dict(zip(utts, rows, strict=True)) for name, rows in streams.items()},
        {utt: f"{seed}-{index // 4}" for index, utt in enumerate(utts)},
        with_derived(labels, TRAITS),
    )


def fit(spec, scratch, train=None, dev=None, **more):
    return System.fit(
        spec, Fitting(TRAITS, train or examples(0), dev or examples(1), scratch, **more)
    )
