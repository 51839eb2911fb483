import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import soundfile
from praatio import textgrid

from pyfeat.corpus.synthetic import RATE, Voice
from pyfeat.frontend.settings import FrontEnd
from pyfeat.tsv import read_tsv
from pynnet.recipe.resolving import frontend_values

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = os.environ | {"VOXAGE_ENV": sys.prefix, "PYTHONPATH": str(ROOT)}
ENVIRONMENT["CUDA_VISIBLE_DEVICES"] = ""  # only the tests of the GPU use one


def shared(name):
    if not (path := Path(os.environ.get("VOXAGE_TEST_DATA", ""), name)).exists():
        pytest.skip(f"VOXAGE_TEST_DATA does not name the folder with {name}")
    return path.resolve()


def sets(*assignments):
    return [word for assignment in assignments for word in ("--set", assignment)]


QUICK = sets(
    "ubm.gaussians=8",
    "ivector.dim=20",
    "ivector.passes=2",
    "systems=ivector_dnn_age",
    "system.ivector_dnn_age.layers=[{dense: 32}]",
    "system.ivector_dnn_age.training.epochs=5",
)


def frontend(preset="thesis", **changes):
    return FrontEnd(**frontend_values(preset) | changes)


def voice(seed=0, age=10, gender="f", syllables=8):
    """Synthetic samples in [-1, 1]."""
    rng = np.random.default_rng(seed)
    return Voice.of(age, gender, rng).utterance(rng, syllables).astype(np.float32)


def cosines(first, second):
    return np.vecdot(first, second) / np.linalg.norm(first, axis=1) / np.linalg.norm(second, axis=1)


def small_corpus(folder):
    """A Kaldi data directory of 32 synthetic speakers, with four utterances each."""
    tables = {name: [] for name in ("wav.scp", "utt2spk", "spk2gender", "spk2age")}
    rng = np.random.default_rng(1)
    for index, (age, gender) in enumerate([(a, g) for a in (6, 11, 15, 30) for g in "fm"] * 4):
        speaker, speaking = f"s{index:02}", Voice.of(age, gender, rng)
        tables["spk2gender"].append(f"{speaker} {gender}")
        tables["spk2age"].append(f"{speaker} {age}")
        for utt in (f"{speaker}-{number}" for number in range(4)):
            soundfile.write(folder / f"{utt}.wav", speaking.utterance(rng), RATE)
            tables["wav.scp"].append(f"{utt} {utt}.wav")
            tables["utt2spk"].append(f"{utt} {speaker}")
    for name, lines in tables.items():
        (folder / name).write_text("\n".join(lines) + "\n")
    return folder


def write_textgrid(path, tiers, encoding="utf-8"):
    grid = textgrid.Textgrid()
    for name, intervals in tiers.items():
        grid.addTier(textgrid.IntervalTier(name, intervals, 0, 9))
    grid.save(str(path), "long_textgrid", True)
    path.write_text(path.read_text(encoding="utf-8"), encoding=encoding)


def call(*words, status=0, cwd=None):
    command = list(map(str, words))
    result = subprocess.run(command, capture_output=True, text=True, env=ENVIRONMENT, cwd=cwd)
    assert result.returncode == status, result.stdout + result.stderr
    return result


def voxage(*words, **options):
    return call(sys.executable, "-m", "pynnet", *words, **options)


def wait_until(condition, seconds=120, pause=0.005):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(pause)


class Started(subprocess.Popen):
    def __exit__(self, kind, *rest):
        if kind:  # or a test that has failed would wait for it
            self.terminate()
        return super().__exit__(kind, *rest)


class Recipe:
    """run.sh on one work folder."""

    def __init__(self, work):
        self.work, self.exp = Path(work), Path(work, "exp")

    def command(self, *words):
        return [str(ROOT / "run.sh"), "--work", str(self.work), *map(str, words)]

    def run(self, *words, status=0):
        result = call(*self.command(*words), status=status)
        result.ran = [line.split()[2] for line in result.stdout.splitlines() if " took " in line]
        return result

    def start(self, *words):
        return Started(
            self.command(*words),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            env=ENVIRONMENT,
            start_new_session=True,
            # Background shells ignore Ctrl-C, and would pass that on.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def log(self, step):
        try:
            return (self.exp / "log" / f"{step}.log").read_text()
        except FileNotFoundError:  # a step that starts anew removes it
            return ""

    def score(self, system, trait, metric, subset="all"):
        wanted = [system, "test", subset, trait, metric]
        rows = read_tsv(self.exp / "results.tsv")
        (row,) = (row for row in rows if list(row.values())[:5] == wanted)
        return float(row["value"])


def random_encoder(folder, family):
    """A small untrained model, saved as the hub would give it."""
    import transformers

    transformers.set_seed(0)
    if family == "whisper":
        sizes = {f"{side}_attention_heads": 1 for side in ("encoder", "decoder")}
        sizes |= {"d_model": 64, "encoder_ffn_dim": 256, "encoder_layers": 3, "decoder_layers": 0}
        transformers.WhisperModel(transformers.WhisperConfig(**sizes)).save_pretrained(folder)
    else:
        sizes = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 64}
        config = transformers.Wav2Vec2Config(num_hidden_layers=3, conv_dim=[16] * 7, **sizes)
        transformers.Wav2Vec2Model(config).save_pretrained(folder)
        transformers.Wav2Vec2FeatureExtractor().save_pretrained(folder)
    return folder
