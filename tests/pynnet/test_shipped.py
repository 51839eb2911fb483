"""Prediction as it works straight after installing."""

import csv
import json
import subprocess
import sys

import numpy as np
import pytest
import soundfile
import soxr

from pyfeat.corpus.commonvoice import read_language
from pyfeat.corpus.datadir import read_corpus
from pyfeat.corpus.tables import read_table
from pyfeat.errors import UserError
from pyfeat.listing.clips import Parts
from pynnet import Predictor
from pynnet.prediction.inputs import entries_of
from pynnet.recipe.locations import SHIPPED_MODEL
from tests.helpers import ENVIRONMENT, voxage

RATE = 16000
TIME = np.arange(3 * RATE) / RATE
HISS = np.random.default_rng(0).normal(0, 0.05, len(TIME))
SWELL = 0.55 + 0.45 * np.sin(4 * np.pi * TIME)
HUM = sum(np.sin(2 * np.pi * 50 * k * TIME) / k for k in range(1, 12)) / 10
NOT_SPEECH = {
    "silence": 0 * TIME,
    "nothing": TIME[:0],
    "hiss": HISS,
    "swelling hiss": HISS * SWELL,
    "rumble": np.cumsum(HISS) / 100,
    "hum": HUM,
    "fading hum": HUM * np.exp(-TIME),
    "fading tone": np.sin(2 * np.pi * 440 * TIME) * np.exp(-TIME),
    "beeps": np.sin(2 * np.pi * 1000 * TIME) * (TIME % 0.6 < 0.3),
    "a tune": np.sin(2 * np.pi * 300 * 1.2 ** (TIME // 0.4) * TIME) * np.exp(-8 * (TIME % 0.4)),
}


@pytest.fixture(scope="module")
def shipped():
    return Predictor(over=10)


@pytest.fixture(scope="module")
def real(mini_corpus):
    return read_corpus(mini_corpus, {"test": mini_corpus / "test"}, ["age"]).sets["test"]


def answers(row):
    return {name: cell for name, cell in row.items() if name != "path"}


def test_it_is_small_and_says_what_it_is():
    assert sum(path.stat().st_size for path in SHIPPED_MODEL.rglob("*")) <= 10_000_000
    card = (SHIPPED_MODEL / "README.md").read_text()
    assert all(words in card for words in ("no proof", "CC BY 4.0", "CC0", "true gender"))


def test_it_answers_without_torch_or_scipy(corpus):
    code = (
        "import sys, pynnet.cli; pynnet.cli.main(['predict', sys.argv[1]]);"
        "sys.exit(bool({'torch', 'scipy', 'transformers'} & set(sys.modules)))"
    )
    command = [sys.executable, "-c", code, corpus / "s00-0.wav"]
    result = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True, check=True)
    assert " ok " in result.stdout


def test_unheard_children_and_adults(shipped, real, mini_corpus):
    rows = shipped.predict(real.clip(utt).source for utt in real.speakers)
    is_minor = np.array([real.labels["age"][utt] < 18 for utt in real.speakers])
    called = np.array([row["p_minor"] >= 0.5 for row in rows])
    assert called[is_minor].mean() > 0.75 and called[~is_minor].mean() < 0.25
    data = read_language(mini_corpus.parent / "commonvoice-mini/et")
    adults = [utt for utt, age in data.labels["age"].items() if age.low >= 20]
    rows = shipped.predict(data.clip(utt).source for utt in adults)
    assert np.mean([row["p_minor"] >= 0.5 for row in rows]) < 0.1


@pytest.mark.parametrize("name", NOT_SPEECH)
def test_what_is_not_speech_gets_no_class(shipped, name):
    (row,) = shipped.predict(NOT_SPEECH[name], RATE)
    assert (row["status"], row["gender"], row["p_minor"]) == ("no_speech", None, None)


def test_arrays_of_any_kind_equal_their_file(shipped, real):
    path = real.files()[0]
    samples, (expected,) = soundfile.read(path)[0], shipped.predict(path)
    stereo = np.stack([0 * samples, samples])
    for row in shipped.predict([samples, np.int16(samples * 32768), stereo, stereo.T], RATE):
        assert answers(row) == answers(expected)
    assert shipped.predict(samples / 1000, RATE)[0]["age"] == pytest.approx(
        expected["age"], abs=0.1
    )
    (resampled,) = shipped.predict(soxr.resample(samples, RATE, 44100), 44100)
    assert resampled["p_minor"] == pytest.approx(expected["p_minor"], abs=0.1)
    assert shipped.predict(samples * np.nan, RATE)[0]["status"] == "error"
    assert shipped.predict(np.array([path, None])) == [expected, shipped.predict([None])[0]]
    with pytest.raises(UserError, match="rate"):
        shipped.predict(samples)


def test_it_does_not_vouch_for_ages_that_it_never_heard(corpus):
    for years in (4, 17, 18):
        assert "refused" in voxage("predict", "--over", years, corpus, status=2).stderr


def test_a_table_keeps_its_columns_and_pools(shipped, real, tmp_path):
    paths = [*real.files()[:3], "lost.wav"]
    lines = [f"{path};{child};7,5;=1+1" for path, child in zip(paths, "aabb", strict=True)]
    (table := tmp_path / "visits.csv").write_text("\n".join(["Path;Child;Age;-note", *lines]))
    result = voxage("predict", "--format", "csv", table, status=1)
    rows = list(csv.DictReader(result.stdout.splitlines()))
    assert list(rows[0].values())[:5] == [paths[0], "a", "7,5", "'=1+1", "ok"]
    assert list(rows[0])[:4] == ["path", "Child", "input_age", "'-note"]
    result = voxage("predict", "--format", "json", "--by", "child", table, status=1)
    first, second = json.loads(result.stdout)
    assert (first["Child"], first["files"], first["input_age"]) == ("a", 2, "7,5")
    mean = np.mean([float(row["p_female"]) for row in rows[:2]])
    assert first["p_female"] == pytest.approx(mean, abs=1e-3)
    assert (second["status"], second["errors"]) == ("ok", 1)
    assert "lost.wav" in result.stderr


def test_a_timeline(shipped, real, tmp_path):
    speech = [np.resize(soundfile.read(path)[0], 4 * RATE) for path in real.files()[::200]]
    whole = np.concatenate([speech[0], np.zeros(8 * RATE), speech[1], np.zeros(RATE)])
    soundfile.write(path := tmp_path / "long.wav", whole, RATE)
    rows = shipped.timeline(path)
    assert [(row["start"], row["status"] == "ok") for row in rows] == list(
        zip(range(0, 16, 4), [True, False, False, True], strict=True)
    )
    assert rows[0]["age"] == shipped.predict(speech[0], RATE)[0]["age"]
    assert rows[-1]["end"] == 17
    (table := tmp_path / "parts.csv").write_text("path,start,end\nlong.wav,0,4\nlong.wav,4,8\n")
    parts = json.loads(voxage("predict", "--format", "json", table).stdout)
    assert [part["age"] for part in parts] == [rows[0]["age"], None]
    assert list(map(answers, shipped.timeline(whole, RATE))) == list(map(answers, rows))
    grid = voxage("predict", "--timeline", "--format", "textgrid", path).stdout
    assert 'xmin = 4.0 xmax = 12.0 text = "no_speech"' in " ".join(grid.split())
    assert shipped.timeline(tmp_path / "lost.wav")[0]["status"] == "error"


def test_linked_folders_are_searched_once(corpus, tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "real/a.wav").symlink_to(corpus / "s00-0.wav")
    (tmp_path / "real/circle").symlink_to(tmp_path / "real")
    (tmp_path / "study").mkdir()
    (tmp_path / "study/linked").symlink_to(tmp_path / "real")
    (entry,) = entries_of(str(tmp_path / "study"), None, (), Parts())
    assert entry.clip.source.endswith("study/linked/a.wav")


def test_it_knows_its_training_recordings_when_they_are_quieter(mini_corpus, tmp_path):
    lines = []
    for name in ("train", "test"):
        data = read_corpus(mini_corpus, {name: mini_corpus / name}, []).sets[name]
        for number, path in enumerate(data.files()[::25]):
            soundfile.write(tmp_path / f"{name}{number}.wav", soundfile.read(path)[0] / 10, RATE)
            lines.append(f"{name}{number}")
    for table, cell in (("wav.scp", "{0}.wav"), ("utt2spk", "{0}"), ("spk2gender", "f")):
        (tmp_path / table).write_text("".join(f"{utt} {cell.format(utt)}\n" for utt in lines))
    assert "shares 10 of its 20" in voxage("evaluate", tmp_path, cwd=tmp_path).stderr
    assert list(read_table(tmp_path / "evaluation/exp/shared.scp", str)) == lines[:10]
