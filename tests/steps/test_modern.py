"""One run with every kind of system and stream, from audio to predictions and an evaluation."""

import json
import shutil

import numpy as np
import pytest
import soundfile

from pyfeat.errors import UserError
from pyfeat.tsv import read_tsv
from pynnet import Predictor
from pynnet.prediction.packing import pack_model
from pynnet.recipe.work import Work
from pynnet.systems.agreement import in_agreement
from tests.helpers import QUICK, Recipe, random_encoder, sets, voxage

SYSTEMS = ["baseline", "encoder_kernel", "whisper_tuned", "stacked"]
SYSTEMS += ["kuppusamy_cnn_fusion", "mullins_vote", "antwi_svm"]


@pytest.fixture(scope="module")
def modern(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("modern")
    whisper = random_encoder(folder / "whisper", "whisper")
    layer = {"whisper": 1, "width": 64, "pretrained": str(whisper)}
    changes = sets(
        f"encoder.model={whisper}",
        "system.kuppusamy_cnn.training.epochs=2",
        "system.kuppusamy_cnn_fusion.rule=average",
        "system.whisper_tuned.copies=1",
        "system.whisper_tuned.training.epochs=2",
        "system.whisper_tuned.training.half=true",
        f"system.whisper_tuned.branches.logmel={json.dumps([layer, {'pool': 'statistics'}])}",
    )
    recipe = Recipe(folder / "work")
    recipe.run("--corpus", corpus, *QUICK, *changes, "--systems", ",".join(SYSTEMS))
    shutil.rmtree(whisper)  # a model folder stands alone
    return recipe


@pytest.mark.parametrize("system", SYSTEMS)
def test_predict_equals_the_recipes_own_answers(modern, corpus, system, tmp_path, monkeypatch):
    work = Work(modern.work)
    answers = work.answers(system, "test")
    monkeypatch.setattr(work, "winners", lambda: dict.fromkeys(answers.estimates, system))
    monkeypatch.setattr(work, "scales", dict)
    pack_model(work, tmp_path)
    expected = in_agreement(answers.estimates, work.traits.values())
    found = Predictor(tmp_path).predict(corpus / f"{utt}.wav" for utt in answers.speakers)
    columns = {"p_female": expected["gender"][:, 0], "p_minor": expected["minor"][:, 0]}
    for column, values in (columns | {k: v for k, v in expected.items() if k == "age"}).items():
        np.testing.assert_allclose([row[column] for row in found], values, atol=0.011)
    if system == "whisper_tuned":
        assert not (tmp_path / "final.ie").exists()
        graph = tmp_path / "systems/whisper_tuned/network.onnx"
        assert graph.stat().st_size < 0.6 * (work.system(system) / "weights.npz").stat().st_size
        graph.write_bytes(graph.read_bytes()[:-40])
        with pytest.raises(UserError, match="damaged"):
            Predictor(tmp_path)


def test_copies_are_distorted_and_never_of_test(modern):
    work = Work(modern.work)
    originals, copies = (work.stream(name, "train") for name in ("logmel", "logmel+1"))
    assert list(originals) == list(copies)
    assert np.mean([not np.allclose(originals[utt], copies[utt]) for utt in copies]) > 0.8
    assert not work.scp("logmel+1", "test").exists()


def test_evaluate_gives_the_runs_own_scores(modern, tmp_path):
    call = "evaluate", "--model", modern.exp / "model", "--work", tmp_path
    result = voxage(*call, modern.work / "data/test")
    assert "shares" not in result.stderr
    ours, theirs = (
        [
            row
            for row in read_tsv(exp / "results.tsv")
            if (row["system"], row["set"]) == ("best", "test")
        ]
        for exp in (tmp_path / "exp", modern.exp)
    )
    assert [float(row["value"]) for row in ours] == pytest.approx(
        [float(row["value"]) for row in theirs], abs=0.005
    )
    assert "Confusion matrices" in (tmp_path / "exp/report.html").read_text()


def test_evaluate_knows_its_training_recordings_in_disguise(modern, tmp_path):
    data, own = Work(modern.work).sets, tmp_path / "own"
    own.mkdir()
    for name, part in (("a", "train"), ("b", "test")):
        samples, rate = soundfile.read(data[part].files()[0])
        soundfile.write(own / f"{name}.flac", samples / 2, rate)
    (own / "wav.scp").write_text("a a.flac\nb b.flac\nc lost.flac\n")
    (own / "utt2spk").write_text("a x\nb y\nc y\n")
    (own / "spk2age").write_text("x 20-29\ny 7\n")
    result = voxage("evaluate", "--model", modern.exp / "model", own, cwd=tmp_path, status=1)
    assert "shares 1 of its 3 recordings" in result.stderr
    assert "c cannot be read" in result.stderr
    assert "shares 1 of its 3" in (tmp_path / "evaluation/exp/report.html").read_text()


def test_evaluate_leaves_a_runs_work_alone(modern, corpus):
    before = (modern.exp / "results.tsv").read_bytes()
    assert "another --work" in voxage("evaluate", "--work", modern.work, corpus, status=2).stderr
    assert (modern.exp / "results.tsv").read_bytes() == before
