"""Small and large inputs of each kind that users bring, made from a corpus's recordings."""

import itertools
import shlex
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import soundfile
import soxr

from pyfeat.corpus.datadir import DataDir, read_corpus, write_data_dir
from pyfeat.corpus.traits import AGE, GENDER, TRANSCRIPT

HIGH_RATE, HOUR = 48000, 3600
SAMPLE_FILES, TABLE_ROWS, TABLE_SPEAKERS = 500, 1_000_000, 10_000


def write_inputs(folder: Path, data: DataDir) -> None:
    if (folder / "done").exists():
        return
    sources = [data.clip(utt).source for utt in data.speakers]
    for name in ("short", "mp3"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    for number, source in enumerate(sources):
        (link := folder / "short" / f"{number}.wav").unlink(missing_ok=True)
        link.symlink_to(source)
    _write_joined(folder / "3s.wav", sources[len(sources) // 2 :], 3, 16000, 1)
    _write_joined(folder / "hour.wav", sources, HOUR, HIGH_RATE, 2)
    sample = data.of_utterances(set(list(data.speakers)[:: max(1, len(sources) // SAMPLE_FILES)]))
    files = {utt: sample.clip(utt).source for utt in sample.speakers}
    for utt, source in files.items():
        samples, rate = soundfile.read(source)
        higher = soxr.resample(samples, rate, HIGH_RATE).clip(-1, 1)
        soundfile.write(folder / "mp3" / f"{utt}.mp3", higher, HIGH_RATE)
    commands = {utt: f"cat {shlex.quote(source)} |" for utt, source in files.items()}
    write_data_dir(folder / "piped", DataDir(sample.speakers, commands, {}, sample.labels))
    _write_table(folder / "million.csv")
    (folder / "done").touch()


def thinned(corpus: Path, folder: Path, stride: int) -> Path:
    """Data directories with every `stride`-th utterance of the corpus's train and test."""
    if not (folder / "done").exists():
        folders = {name: corpus / name for name in ("train", "test")}
        for name, data in read_corpus(corpus, folders, [GENDER, AGE, TRANSCRIPT]).sets.items():
            write_data_dir(folder / name, data.of_utterances(set(list(data.speakers)[::stride])))
        (folder / "done").touch()
    return folder


def seconds_in(path: Path) -> float:
    files = path.iterdir() if path.is_dir() else [path]
    return float(sum(soundfile.info(file).duration for file in files))


def _write_joined(
    path: Path, sources: Sequence[str], seconds: int, rate: int, channels: int
) -> None:
    with soundfile.SoundFile(path, "w", rate, channels) as file:
        for samples, own_rate in map(soundfile.read, itertools.cycle(sources)):
            piece = soxr.resample(samples, own_rate, rate)[: seconds * rate - file.frames]
            file.write(np.repeat(piece[:, None], channels, axis=1).clip(-1, 1))
            if file.frames == seconds * rate:
                break


def _write_table(path: Path) -> None:
    """Stretches of the hour, under made-up speakers and labels."""
    with path.open("w", encoding="utf-8") as file:
        print("path,speaker,gender,age,start,end", file=file)
        for row in range(TABLE_ROWS):
            speaker, start = row * TABLE_SPEAKERS // TABLE_ROWS, row * (HOUR - 3) / TABLE_ROWS
            labels = f"s{speaker},{'fm'[speaker % 2]},{6 + speaker % 31}"
            print(f"hour.wav,{labels},{start:.3f},{start + 3:.3f}", file=file)
