"""Whole-process time and peak memory of `voxage predict`, on small and large inputs.

Usage: prediction.py FOLDER... , with folders of recordings. The first also gives the speech for
one file of 5 s and one of an hour.
"""

import itertools
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile
import soxr

from processes import measure
from pyfeat.listing.folders import AUDIO_SUFFIXES, walk
from pynnet.text_tables import markdown

HOUR_RATE = 48000
SHORT_RUNS = 5


def recordings(folder: str) -> list[str]:
    return sorted(walk(folder, AUDIO_SUFFIXES))


def write_joined(path: Path, sources: list[str], seconds: int, rate: int, channels: int) -> Path:
    with soundfile.SoundFile(path, "w", rate, channels) as file:
        for samples, own_rate in map(soundfile.read, itertools.cycle(sources)):
            piece = soxr.resample(samples, own_rate, rate)[: seconds * rate - file.frames]
            file.write(np.repeat(piece[:, None], channels, axis=1).clip(-1, 1))
            if file.frames == seconds * rate:
                break
    return path


def main(scratch: Path) -> None:
    sources = recordings(sys.argv[1])
    short = write_joined(scratch / "short.wav", sources, 5, 16000, 1)
    hour = write_joined(scratch / "hour.wav", sources, 3600, HOUR_RATE, 2)
    calls: dict[str, tuple[float, list[object]]] = {"one file of 5 s": (5, [short])}
    for folder in sys.argv[1:]:
        lengths = [soundfile.info(path).duration for path in recordings(folder)]
        calls[f"{len(lengths)} files in {Path(folder).name}"] = sum(lengths), [folder]
    calls["an hour, 48 kHz stereo, --timeline"] = 3600, ["--timeline", hour]
    calls["the same hour as one answer"] = 3600, [hour]
    rows = [["input", "seconds", "times real time", "peak MB"]]
    for name, (seconds, words) in calls.items():
        command = [sys.executable, "-m", "pynnet", "predict", *words]
        costs = [
            measure(command, scratch / "log") for _ in range(SHORT_RUNS if seconds < 60 else 1)
        ]
        cost = sorted(costs, key=lambda cost: cost.seconds)[len(costs) // 2]
        figures = f"{cost.seconds:.1f}", f"{seconds / cost.seconds:.0f}", f"{cost.peak_mb:.0f}"
        rows.append([name, *figures])
    print(markdown(rows))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
