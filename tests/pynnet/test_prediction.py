import csv
import json
import shutil

import numpy as np
import pytest
import soundfile

from pyfeat.errors import UserError
from pyfeat.tsv import read_tsv
from pynnet import Predictor
from pynnet.recipe.work import Work
from pynnet.systems.agreement import in_agreement
from tests.helpers import voxage

COLUMNS = (
    "path status speech_seconds gender p_female age age_low age_high age_group p_minor model reason"
)


@pytest.fixture
def model(finished, tmp_path):
    return shutil.copytree(finished.exp / "model", tmp_path / "my model")


@pytest.mark.parametrize("system", ["baseline", "ivector_dnn_age"])
def test_predict_equals_the_recipes_own_answers(finished, model, corpus, system):
    shutil.copytree(
        finished.exp / "systems" / system, model / "systems" / system, dirs_exist_ok=True
    )
    manifest = json.loads((model / "model.json").read_text())
    manifest["systems"] |= dict.fromkeys(["age", "age_group", "minor"], system)
    (model / "model.json").write_text(json.dumps(manifest))
    work = Work(finished.work)
    answers = work.answers(system, "test")
    expected = in_agreement(answers.estimates, work.traits.values())
    found = Predictor(model).predict(corpus / f"{utt}.wav" for utt in answers.speakers)
    np.testing.assert_allclose([row["age"] for row in found], expected["age"], atol=0.011)
    np.testing.assert_allclose(
        [row["p_minor"] for row in found], expected["minor"][:, 0], atol=0.01
    )


def test_predict_gives_the_answers_that_were_scored(finished, model, corpus):
    expected = read_tsv(finished.exp / "systems/best/test.tsv")
    found = Predictor(model).predict(corpus / f"{row['utt']}.wav" for row in expected)
    for ours, theirs in zip(found, expected, strict=True):
        assert ours["age"] == pytest.approx(float(theirs["age"]), abs=0.011)
        assert (ours["gender"], ours["age_group"]) == (theirs["gender"], theirs["age_group"])
        assert (ours["age"] < 18) == (ours["age_group"] != "18plus") == (ours["p_minor"] >= 0.5)
        assert ours["age_low"] <= ours["age"] <= ours["age_high"]


def test_the_folder_holds_no_paths_and_no_pickles(finished, model):
    files = [path for path in model.rglob("*") if path.is_file()]
    assert {path.suffix for path in files} == {".json", ".npz", ".md", ".dubm", ".ie"}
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
    voxage("predict", corpus / "s00-0.wav", status=2)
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
