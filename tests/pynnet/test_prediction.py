import csv
import json
import shutil

import numpy as np
import pytest
import soundfile

from pyfeat.errors import UserError
from pyfeat.tsv import read_tsv
from pynnet import Predictor
from tests.helpers import ROOT, voice, voxage

COLUMNS = (
    "path status speech_seconds gender p_female age age_low age_high age_group p_minor model reason"
)


@pytest.fixture
def model(finished, tmp_path):
    return shutil.copytree(finished.exp / "model", tmp_path / "my model")


def test_predict_gives_the_answers_that_were_scored(finished, model, corpus):
    expected = read_tsv(finished.exp / "systems/best/test.tsv")
    found = Predictor(model).predict(corpus / f"{row['utt']}.wav" for row in expected)
    for ours, theirs in zip(found, expected, strict=True):
        assert ours["age"] == pytest.approx(float(theirs["age"]), abs=0.011)
        assert (ours["gender"], ours["age_group"]) == (theirs["gender"], theirs["age_group"])
        assert (ours["age"] < 18) == (ours["age_group"] != "18plus") == (ours["p_minor"] >= 0.5)
        assert (ours["age_low"] or 0) <= ours["age"] <= (ours["age_high"] or 120)


def test_the_folder_holds_no_paths_and_no_pickles(finished, model):
    files = [path for path in model.rglob("*") if path.is_file()]
    assert {path.suffix for path in files} - {".onnx"} == {
        ".json",
        ".npy",
        ".npz",
        ".md",
        ".dubm",
        ".ie",
    }
    assert not any(str(finished.work.parents[1]).encode() in path.read_bytes() for path in files)
    assert "no proof" in (model / "README.md").read_text()


def test_bad_files_get_rows_and_the_rest_go_on(model, corpus, tmp_path):
    soundfile.write(tmp_path / "silent.wav", np.zeros(16000), 16000)
    (tmp_path / "text.wav").write_text("no audio")
    names = ["silent.wav", "text.wav", corpus / "s00-0.wav", "touch ran |"]
    result = voxage("predict", "--model", model, "--format", "json", *names, status=1, cwd=tmp_path)
    rows = json.loads(result.stdout)
    assert [row["status"] for row in rows] == ["no_speech", "error", "ok", "error"]
    assert [row["gender"] is None for row in rows] == [True, True, False, True]
    assert all(list(row) == COLUMNS.split() for row in rows)
    assert "error: text.wav: cannot decode" in result.stderr
    assert not (tmp_path / "ran").exists()


def test_folders_tables_and_csv(model, corpus, tmp_path):
    (tmp_path / "=sum").mkdir()
    shutil.copy(corpus / "s00-0.wav", tmp_path / "=sum" / "a,\x1b.WAV")
    (tmp_path / "=sum" / "notes.txt").touch()
    call = "predict", "--model", model, "=sum"
    (row,) = csv.DictReader(voxage(*call, "--format", "csv", cwd=tmp_path).stdout.splitlines())
    assert (row["path"], row["status"]) == ("./=sum/a,\x1b.WAV", "ok")
    assert "=sum/a,\\x1b.WAV  ok" in voxage(*call, cwd=tmp_path).stdout


def test_wrong_calls(corpus):
    voxage("predict", "--format", "textgrid", corpus / "s00-0.wav", status=2)
    failed = voxage("predict", "--model", corpus, corpus / "s00-0.wav", status=1)
    assert failed.stderr.count("\n") == 1
    assert "not a model folder" in failed.stderr


@pytest.mark.parametrize(
    "name", ["model.json", "final.ie", "final.dubm", "systems/*/*.npz", "systems/*/*.json"]
)
def test_a_damaged_model_says_so(model, name):
    path = next(model.glob(name))
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(UserError, match="damaged"):
        Predictor(model)


def test_a_newer_model_says_so(model):
    (model / "model.json").write_text('{"format_version": 99}')
    with pytest.raises(UserError, match="newer voxage"):
        Predictor(model)


def test_a_model_of_format_1_gives_the_answers_that_it_gave():
    """The folder and its answers were made by release 0.1.0, on synthetic voices."""
    folder = ROOT / "tests/data/model_format_1"
    expected = json.loads((folder / "answers.json").read_text())
    found = Predictor(folder).predict([voice(1, 11, "f"), voice(2, 30, "m")], 16000)
    for ours, theirs in zip(found, expected, strict=True):
        for column in ("status", "gender", "age_group", "model", "p_female", "p_minor", "age"):
            assert ours[column] == pytest.approx(theirs[column], abs=0.011)
        for column in ("age_low", "age_high"):
            is_inside = 6 < theirs[column] < 30
            assert ours[column] == (pytest.approx(theirs[column], abs=0.11) if is_inside else None)
