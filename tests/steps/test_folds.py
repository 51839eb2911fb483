"""A run with folds, seeds, sequences, a teacher and ensembles, on systems of the user's own."""

import json
import re
import shutil
from statistics import median_high

import numpy as np
import pytest
import soundfile

from pyfeat.corpus.tables import read_table
from pyfeat.kaldi.archives import Stream
from pyfeat.tsv import read_tsv
from pynnet import Predictor
from pynnet.prediction.packing import pack_model
from pynnet.recipe.work import Work
from tests.helpers import Recipe, sets, voice

RECIPE = """
ubm: {gaussians: 8}
ivector: {dim: 20, passes: 2}
systems: own
folds: 2
seeds: 2
"""
SYSTEMS = {
    "student": """
kind: network
inputs: [mfcc]
targets: [age_group]
branches: {mfcc: [{conv: 16, kernel: 5, stride: 4}, {attention: context}]}
training: {optimiser: adam, learning_rate: 0.02, batch_size: 8, epochs: 6, patience: 6,
  teacher: baseline, teacher_share: 0.5}
""",
    "mixed": "{kind: fusion, groups: own, targets: all, rule: search, members: [baseline,student]}",
}


@pytest.fixture(scope="module")
def folded(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("folded")
    (folder / "systems").mkdir()
    (folder / "recipe.yaml").write_text(RECIPE)
    for name, text in SYSTEMS.items():
        (folder / "systems" / f"{name}.yaml").write_text(text)
    recipe = Recipe(folder / "work")
    recipe.output = recipe.run("--recipe", folder, "--corpus", corpus, "--nj", 2).stdout
    return recipe


def test_dev_answers_come_from_the_fold_that_left_their_speaker_out(folded):
    folds, work = read_table(folded.exp / "spk2fold", int), Work(folded.work)
    pooled = {**work.sets["train"].speakers, **work.sets["dev"].speakers}
    assert set(folds) == set(pooled.values())
    for system in ("baseline", "student"):
        rows = read_tsv(folded.exp / f"systems/{system}/dev.tsv")
        assert [row["utt"] for row in rows] == sorted(pooled)
        for fold in (1, 2):
            own = read_tsv(folded.exp / f"folds/{fold}/systems/{system}/dev.tsv")
            assert own == [row for row in rows if folds[row["speaker"]] == fold]
            learned = Stream(folded.exp / f"folds/{fold}/ivectors/train/ivector.scp")
            assert set(learned) == {utt for utt in pooled if folds[pooled[utt]] != fold}


def test_a_folds_models_know_nothing_of_its_speakers_audio(folded, tmp_path):
    changed = Recipe(shutil.copytree(folded.work, tmp_path / "work"))
    folds, table = read_table(folded.exp / "spk2fold", int), changed.work / "data/train/wav.scp"
    lines = table.read_text().splitlines()
    first = next(k for k, line in enumerate(lines) if folds[line.split("-")[0]] == 1)
    soundfile.write(tmp_path / "other.wav", voice(), 16000)
    lines[first] = f"{lines[first].split()[0]} {tmp_path}/other.wav"
    table.write_text("\n".join(lines))
    changed.run("--stop-stage", 3)
    for name in ("ubm/final.dubm", "extractor/final.ie"):
        same = [
            (changed.exp / where / name).read_bytes() == (folded.exp / where / name).read_bytes()
            for where in ("folds/1", "folds/2", "")
        ]
        assert same == [True, False, False]


def test_the_refit_keeps_the_folds_epochs(folded):
    files = folded.exp.glob("folds/*/systems/student/system.json")
    chosen = [json.loads(path.read_text())["choices"]["epochs"] for path in files]
    history = read_tsv(folded.exp / "systems/student/history.tsv")
    assert (len(chosen), len(history)) == (2, median_high(chosen))
    assert "dev_loss" not in history[0]


def test_seeds_move_the_networks_and_not_the_baseline(folded):
    rows = [row for row in read_tsv(folded.exp / "seeds.tsv") if row["metric"] == "ece"]
    moved = {row["system"] for row in rows if float(row["deviation"])}
    assert moved - {"best", "mixed"} == {"student"}
    assert "Spread over seeds" in (folded.exp / "report.html").read_text()
    assert "@" not in (folded.exp / "results.tsv").read_text()


def test_independent_systems_run_side_by_side_and_a_rerun_does_nothing(folded):
    first, second = [line for line in folded.output.splitlines() if "stage 6" in line][:2]
    assert (first, second) == ("stage 6: train_student.fold1", "stage 6: train_student.fold2")
    assert folded.run("--nj", 1).ran == []


def test_without_folds_and_seeds_their_tables_and_times_go(folded, tmp_path):
    recipe = Recipe(shutil.copytree(folded.work, tmp_path / "work"))
    recipe.run("--stop-stage", 8, "--systems", "baseline", *sets("folds=0", "seeds=1"))
    assert not re.search("fold|@|student|seeds", (recipe.exp / "timings.tsv").read_text())
    assert not any((recipe.exp / name).exists() for name in ("seeds.tsv", "spk2fold"))


def test_an_ensemble_over_sequences_predicts_as_it_was_scored(folded, corpus, tmp_path):
    recipe = Recipe(shutil.copytree(folded.work, tmp_path / "work"))
    recipe.run("--stop-stage", 7, *sets("system.mixed.rule=average"))
    winners = recipe.exp / "systems/best/winners.tsv"
    winners.write_text("trait\tsystem\ngender\tmixed\nminor\tmixed\n")
    work = Work(recipe.work)
    pack_model(work, tmp_path / "model")
    assert {path.name for path in tmp_path.glob("model/systems/*")} == {*SYSTEMS, "baseline"}
    answers = work.answers("mixed", "test")
    rows = Predictor(tmp_path / "model").predict(corpus / f"{utt}.wav" for utt in answers.speakers)
    found = [row["p_minor"] for row in rows]
    np.testing.assert_allclose(found, answers.estimates["minor"][:, 0], atol=0.002)
