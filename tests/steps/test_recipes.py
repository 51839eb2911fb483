"""The shipped recipes, whole."""

import json
import os
import signal
from itertools import pairwise

import pytest

from pyfeat.kaldi.archives import Stream
from pyfeat.tsv import read_tsv
from tests.helpers import Recipe, sets, voxage, wait_until


def test_the_demo(tmp_path):
    recipe = Recipe(tmp_path)
    smaller = (
        f"system.ivector_dnn_{trait}.{change}"
        for trait in ("gender", "age")
        for change in ("training.epochs=4", "layers=[{dense: 256}]")
    )
    result = recipe.run(*sets("ubm.gaussians=32", "ivector.passes=1", *smaller))
    assert "synthetic" in result.stdout
    assert "synthetic" in (recipe.exp / "RESULTS.md").read_text()
    assert next(iter(Stream(recipe.exp / "ivectors/test/ivector.scp").values())).shape == (600,)
    for system in ("baseline", "ivector_dnn_gender", "best"):
        assert recipe.score(system, "gender", "accuracy", "adults") > 0.75
    for system in ("baseline", "ivector_dnn_age", "voice_kernel", "best"):
        assert recipe.score(system, "age_group", "accuracy") > 0.45
    timings = read_tsv(recipe.exp / "timings.tsv")
    assert {int(row["stage"]) for row in timings} == set(range(10))
    assert all(float(row["seconds"]) > 0 and float(row["peak_mb"]) > 10 for row in timings)
    wav = next(tmp_path.glob("corpus/synthetic/wav/*.wav"))
    answer = voxage("predict", "--model", recipe.exp / "model", "--format", "json", wav)
    assert json.loads(answer.stdout)[0]["status"] == "ok"
    assert "synthetic" in answer.stderr


@pytest.fixture(scope="module")
def mini_call(mini_corpus):
    network = "layers=[{dense: 500, dropout: 0.5}]", "training.epochs=50", "training.patience=50"
    sizes = sets("ubm.gaussians=32", "ubm.covariance=full", "ivector.passes=8")
    sizes += sets(
        "systems=ivector_dnn_gender", *(f"system.ivector_dnn_gender.{k}" for k in network)
    )
    return ["--recipe", "speechocean762", "--corpus", mini_corpus, *sizes]


@pytest.fixture(scope="module")
def mini(mini_call, tmp_path_factory):
    recipe = Recipe(tmp_path_factory.mktemp("mini"))
    recipe.run(*mini_call)
    return recipe


def test_real_speech_is_learned(mini):
    assert mini.score("baseline", "gender", "accuracy", "adults") > 0.7
    assert mini.score("best", "minor", "uar") > 0.6
    rows = read_tsv(mini.exp / "results.tsv")
    assert {row["subset"] for row in rows} == {"all", "minors", "adults", "m", "f", "by_speaker"}
    assert all(float(row["low"]) <= float(row["value"]) <= float(row["high"]) for row in rows)


@pytest.mark.parametrize("model", ["ubm", "extractor"])
def test_every_em_objective_rises_on_real_speech(mini, model):
    history = read_tsv(mini.exp / model / "history.tsv")
    assert len(history) >= 8
    for before, after in pairwise(history):
        if before.get("phase") == after.get("phase"):
            assert float(after["objective"]) > float(before["objective"])


def test_kills_in_a_path_with_a_space_change_nothing(mini, mini_call, tmp_path):
    recipe = Recipe(tmp_path / "my work")
    moments = {
        "make_features.1": "progress:",
        "train_ubm": "iteration 5 ",
        "train_extractor": "iteration 2 ",
        "train_system.ivector_dnn_gender": "iteration 3 ",
    }
    for index, (step, line) in enumerate(moments.items()):
        with recipe.start(*mini_call) as process:
            wait_until(lambda step=step, line=line: line in recipe.log(step))
            # Every process at once, as a scheduler does, or run.sh alone, leaving its jobs behind.
            (os.kill if index % 2 else os.killpg)(process.pid, signal.SIGKILL)
    recipe.run(*mini_call)
    for step in list(moments)[1:]:
        assert "resuming after iteration" in recipe.log(step)
        assert recipe.log(step).count("iteration 1 ") == 1
    for name in (
        "extractor/final.ie",
        "ivectors/test/ivector.ark",
        "results.tsv",
        "model/model.json",
    ):
        assert (recipe.exp / name).read_bytes() == (mini.exp / name).read_bytes()
