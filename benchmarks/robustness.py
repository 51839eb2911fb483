"""A model on the shipped recipe's test speakers, as recorded and after four kinds of damage.

Usage: robustness.py CORPUS [MODEL], where CORPUS is that of egs/shipped. The damage is made here,
not by the code that distorts training copies. A recording without an answer counts as wrong.
"""

import io
import sys
import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
import soundfile
import soxr
from scipy import signal
from shipped import import_corpus

from pyfeat.corpus.traits import ADULT_AGE, AGE, GENDER, Band
from pynnet import Predictor
from pynnet.recipe.resolving import resolve_settings
from pynnet.text_tables import markdown

RATE, TELEPHONE_RATE = 16000, 8000
TELEPHONE_BAND = signal.butter(6, (300, 3400), "bandpass", fs=TELEPHONE_RATE, output="sos")


def coded(samples: np.ndarray, rate: int, container: str, **options: object) -> np.ndarray:
    file = io.BytesIO()
    soundfile.write(file, samples.clip(-1, 1), rate, format=container, **options)
    file.seek(0)
    return np.asarray(soundfile.read(file, dtype="float32")[0])


def telephone(samples: np.ndarray) -> np.ndarray:
    narrow = signal.sosfilt(TELEPHONE_BAND, soxr.resample(samples, RATE, TELEPHONE_RATE))
    line = coded(narrow, TELEPHONE_RATE, "WAV", subtype="ULAW")
    return np.asarray(soxr.resample(line, TELEPHONE_RATE, RATE))


def noisy(samples: np.ndarray) -> np.ndarray:
    rng = np.random.default_rng(zlib.crc32(samples.tobytes()))
    return np.asarray(rng.normal(samples, samples.std() * 10 ** (-15 / 20)))


DAMAGES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "as recorded": np.asarray,
    "MP3, 32 kbit/s": lambda samples: coded(
        samples, RATE, "MP3", bitrate_mode="CONSTANT", compression_level=0.84
    ),
    "telephone: 300-3400 Hz, mu-law": telephone,
    "white noise at 15 dB": noisy,
    "gain of -30 dB, in 16 bits": lambda samples: coded(samples * 10**-1.5, RATE, "WAV"),
}


def read(path: str) -> np.ndarray:
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    return np.asarray(soxr.resample(samples[:, 0], rate, RATE))


def main() -> None:
    test = import_corpus(resolve_settings(None, sys.argv[1], {}), Path()).sets["test"]
    predictor = Predictor(*sys.argv[2:3])  # type: ignore[arg-type]
    clips = [read(test.clip(utt).source) for utt in test.speakers]
    ages, genders = ([test.labels[name][utt] for utt in test.speakers] for name in (AGE, GENDER))
    is_minor, in_band = np.array(ages) < ADULT_AGE, np.array([isinstance(a, Band) for a in ages])
    sets = {"Common Voice": in_band, "adults": ~in_band & ~is_minor, "children": is_minor}
    table = [["", *(f"{name}: {k}" for name in sets for k in ("minor or adult", "gender"))]]
    table.append(["utterances", *(str(part.sum()) for part in sets.values() for _ in "12")])
    for name, damage in DAMAGES.items():
        rows = list(predictor.rows(map(damage, clips), RATE))
        chances = np.array([row["p_minor"] for row in rows], float)
        rights = (
            np.where(is_minor, chances >= 0.5, chances < 0.5),
            np.array([row[GENDER] for row in rows]) == genders,
        )
        table.append(
            [name, *(f"{100 * r[part].mean():.1f}" for part in sets.values() for r in rights)]
        )
    print(markdown(table))


if __name__ == "__main__":
    main()
