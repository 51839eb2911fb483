import csv
import json
import shutil

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from pyfeat.errors import UserError
from pyfeat.tsv import read_tsv
from pynnet import Predictor
from tests.helpers import ROOT, voice, voxage, write_textgrid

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


def test_only_the_named_channel_or_tier_is_heard(tmp_path):
    child, adult = voice(1, 7)[:24000], voice(2, 35, "m")[:24000]
    silence = np.zeros(24000)
    recordings = {"child": child, "talk": np.r_[adult, child]}
    recordings["stereo"] = np.column_stack([np.r_[silence, child], np.r_[adult, silence]])
    for name, samples in recordings.items():
        soundfile.write(tmp_path / f"{name}.wav", samples, 16000)
    turns = {"MOT": [(0, 1.5, "look")], "CHI": [(1.5, 2, "a"), (2, 3, "ball")]}
    write_textgrid(tmp_path / "talk.TextGrid", turns)
    (tmp_path / "t.csv").write_text(
        "path,tier,channel,start,end\nchild.wav\ntalk.wav,CHI\nstereo.wav,,1,1.5,3\n"
        "stereo.wav\nchild.wav,CHI\n"
    )
    rows = json.loads(voxage("predict", "--format", "json", tmp_path / "t.csv", status=1).stdout)
    assert rows[0]["age"] == rows[1]["age"] == rows[2]["age"] is not None
    assert "different speech" in rows[3]["reason"]
    assert "child.TextGrid is missing" in rows[4]["reason"]
    call = "predict", "--format", "json", "--tier", "chi", "--timeline", tmp_path / "talk.wav"
    (row,) = json.loads(voxage(*call).stdout)
    assert (row["start"], row["end"], row["age"]) == (1.5, 3, rows[0]["age"])


def leaves(value):
    """The container and key of everything in a JSON value."""
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(inner, dict | list):
            yield from leaves(inner)


def damage(path, data):
    if path.suffix == ".json":
        values = json.loads(path.read_text())
        container, key = data.draw(st.sampled_from(list(leaves(values))))
        container[key] = data.draw(
            st.sampled_from([None, 0, -1, 3, 1e9, "", "../x", "age", [], {}])
        )
        return path.write_text(json.dumps(values))
    if path.suffix == ".npz":
        arrays = dict(np.load(path))
        key = data.draw(st.sampled_from(sorted(arrays)))
        wrong = [np.zeros(0), np.zeros((2, 2)), np.array("x"), np.array([{}]), arrays[key] * np.nan]
        return np.savez(path, **arrays | {key: data.draw(st.sampled_from(wrong))})
    return path.write_bytes(path.read_bytes()[: data.draw(st.integers(0, 999))])


@settings(max_examples=150)
@given(st.data())
def test_any_damage_to_a_model_is_named_or_harmless(finished, tmp_path_factory, data):
    folder = shutil.copytree(finished.exp / "model", tmp_path_factory.mktemp("any") / "model")
    damage(data.draw(st.sampled_from(sorted(folder.rglob("*.*")))), data)
    try:
        (row,) = Predictor(folder, threads=1).predict(voice(), 16000)
    except UserError as error:
        assert "Traceback" not in str(error)
    else:
        assert row["status"] != "ok" or np.isfinite([row["age"], row["p_female"]]).all()


def test_loading_a_model_unpickles_nothing(model, tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    np.savez(next(model.glob("systems/*/weights.npz")), centre=np.array([Trap()]))
    with pytest.raises(UserError, match="damaged"):
        Predictor(model)
    assert not (tmp_path / "ran").exists()
