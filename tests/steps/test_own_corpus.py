"""From a researcher's folder to a report."""

import os
import shutil
import subprocess
from itertools import combinations

import numpy as np
import pytest
import soundfile

from pyfeat.corpus.synthetic import RATE, Voice
from pyfeat.kaldi.archives import Stream, write_stream
from pyfeat.tsv import read_tsv
from pynnet.recipe.work import Work
from tests.helpers import ENVIRONMENT, QUICK, Recipe, call, sets, voxage

SMALL = ["ubm.gaussians=8", "ivector.dim=10", "ivector.passes=1", "systems=baseline"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Synthetic voices of 24 children in 12 families, each at three visits two years apart."""
    folder, rng = tmp_path_factory.mktemp("my study"), np.random.default_rng(0)
    visits, children = ["Recording;Child;Date"], ["Child;Family;Sex;Date of birth"]
    for number in range(24):
        name, gender, born = f"c{number:02}", "fm"[number % 3 % 2], 2012 + number % 4
        children.append(f"{name};F{number // 2};{'girl' if gender == 'f' else 'boy'};15.03.{born}")
        for year in (2020, 2022, 2024):
            (folder / str(year)).mkdir(exist_ok=True)
            samples = Voice.of(year - born, gender, rng).utterance(rng)
            soundfile.write(folder / f"{year}/{name}.wav", samples, RATE)
            visits.append(f"{year}\\{name}.wav;{name.upper()};20.05.{year}")
    for name, lines in (("visits.csv", visits), ("children.csv", children)):
        (folder / name).write_bytes("\r\n".join(["\ufeffOur study", *lines]).encode())
    return folder


def states(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def test_three_visits_per_child_from_the_folder_to_the_report(study, tmp_path):
    before, recipe = states(study), Recipe(tmp_path / "study")
    shown = voxage("new", recipe.work, "--corpus", study, *sets(*SMALL, "folds=2")).stdout
    assert "born from 'Date of birth'" in shown
    assert "hours" in shown
    recipe.run()
    assert "groups by split_by" in (recipe.exp / "report.html").read_text()
    assert states(study) == before
    work = Work(recipe.work)
    families = [{int(k[1:]) // 2 for k in data.speakers.values()} for data in work.sets.values()]
    assert not any(one & other for one, other in combinations(families, 2))
    folds = dict(map(str.split, work.folds_file.read_text().splitlines()))
    assert all(folds[name] == folds[f"C{int(name[1:]) ^ 1:02}"] for name in folds)
    ages = {utt: age for data in work.sets.values() for utt, age in data.labels["age"].items()}
    assert [ages[f"C00-{year}-c00"] for year in (2020, 2022, 2024)] == [8.18, 10.18, 12.18]
    assert "already has recipe.yaml" in voxage("new", recipe.work, status=2).stderr

    other = Recipe(shutil.copytree(recipe.work, tmp_path / "other"))
    with (other.work / "recipe.yaml").open("a") as settings:
        settings.write("leave_out: [C00, C01]\n")
    other.run("--recipe", other.work, "--stop-stage", 0)
    assert sum(len(data.speakers) for data in Work(other.work).sets.values()) == 66

    voxage("evaluate", "--model", recipe.exp / "model", "--work", tmp_path / "again", study)
    assert len(read_tsv(tmp_path / "again/exp/systems/best/test.tsv")) == 72


def test_twelve_girls_in_a_folder_that_grows(study, tmp_path):
    """Also a class that dev lacks, and a system that has nothing to learn."""
    (folder := tmp_path / "girls").mkdir()
    for number, year in np.ndindex(12, 3):
        age = 14 if number == 0 else 6 + number % 4
        shutil.copy(
            study / f"{2020 + 2 * year}/c{number:02}.wav", folder / f"g{number}-f-{age}-{year}.wav"
        )
    (folder / "g1-f-7-2.wav").rename(folder / "later")
    recipe = Recipe(tmp_path / "work")
    systems = sets("systems=ivector_dnn_gender,voice_kernel,stacked")
    pattern = sets("layout.pattern={speaker}-{gender}-{age}-*.wav")
    recipe.run("--corpus", folder, *pattern, *systems, "--stop-stage", 0)
    (folder / ".DS_Store").touch()
    assert recipe.run("--stop-stage", 0).ran == []
    (folder / "notes.csv").write_text("to do\n")
    assert recipe.run("--stop-stage", 0).ran == ["prepare_data"]
    (folder / "later").rename(folder / "g1-f-7-2.wav")
    said = recipe.run().stdout
    for text in ("only one gender", "has nobody with the age_group", "test has too few speakers"):
        assert text in said
    assert recipe.score("best", "age", "mae") < 8
    assert "g1-f-7-2" in "".join(path.read_text() for path in recipe.work.glob("data/*/utt2spk"))


def test_the_same_audio_under_two_ids_is_caught_across_sets(corpus, finished, tmp_path):
    own = shutil.copytree(corpus, tmp_path / "corpus")
    first, second = (next(iter(Work(finished.work).sets[k].speakers)) for k in ("train", "test"))
    samples, rate = soundfile.read(own / f"{first}.wav")
    soundfile.write(own / f"{second}.wav", samples / 2, rate, format="FLAC")
    recipe = Recipe(tmp_path / "work")
    failed = recipe.run("--corpus", own, *QUICK, "--stop-stage", 1, status=1)
    assert f"{first} (train) and {second} (test) are the same audio" in failed.stderr
    assert "join_features" in recipe.run(*sets(f"leave_out={second}"), "--stop-stage", 1).ran


def test_own_features_serve_every_kind_of_system(copy, tmp_path):
    """They hold the gender, so every system should find it; one utterance has none."""
    rng, work = np.random.default_rng(0), Work(copy.work)
    genders = {u: k for data in work.sets.values() for u, k in data.labels["gender"].items()}
    for name, shape in (("xvector", 6), ("bottleneck", (30, 6))):
        with write_stream(tmp_path / f"{name}.scp") as writer:
            for utt, gender in list(genders.items())[1:]:
                writer.add(utt, rng.normal(3 * (gender == "f"), 1, shape))
    network = (
        "training: {optimiser: adam, learning_rate: 0.05, batch_size: 16, epochs: 5, patience: 5}"
    )
    systems = {
        "linear": "kind: linear, inputs: [xvector]",
        "kernel": "kind: kernel, inputs: [bottleneck]",
        "classical": "kind: classical, inputs: [xvector], models: [{model: logistic}]",
        "gmm": "kind: gmm, inputs: [bottleneck], gaussians: 2",
        "network": "kind: network, inputs: [xvector, bottleneck], "
        f"branches: {{bottleneck: [{{conv: 4, kernel: 3}}, {{pool: statistics}}]}}, {network}",
    }
    (copy.work / "systems").mkdir()
    for name, text in systems.items():
        (copy.work / f"systems/own_{name}.yaml").write_text(
            f"{{targets: [gender], groups: [own], {text}}}"
        )
    (copy.work / "recipe.yaml").write_text(
        "features: {xvector: ../xvector.scp, bottleneck: ../bottleneck.ark}"
    )
    result = copy.run("--recipe", copy.work, "--systems", "own")
    assert "get the mean of the training set" in result.stdout
    assert all(copy.score(f"own_{name}", "gender", "accuracy") > 0.9 for name in systems)
    assert set(Work(copy.work).winners().values()) == {"baseline"}  # which can be packed
    assert (copy.exp / "model/model.json").exists()
    assert len(Stream(copy.exp / "own_features/train/xvector.scp")) == len(
        work.sets["train"].speakers
    )
    os.truncate(tmp_path / "xvector.ark", 999)
    assert "cut short or damaged" in copy.run(status=1).stderr


def test_ids_that_kaldi_would_refuse_get_a_note(corpus, tmp_path):
    speakers = ["1", "13", *"23456789"]
    tables = {"utt2spk": "{0}_1 {0}", "wav.scp": "{0}_1 /{0}.wav", "spk2age": "{0} {0}"}
    for name, line in tables.items():
        (tmp_path / name).write_text("\n".join(map(line.format, speakers)))
    result = Recipe(tmp_path / "work").run(
        "--corpus", tmp_path, *sets("split.dev=0", "split.test=0.1"), "--stop-stage", 0
    )
    assert "Kaldi's scripts would refuse train" in result.stdout
    assert "recordings that cannot be read: 10" in result.stdout


def test_a_full_disk_is_named_and_the_run_resumes(corpus, finished, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", disk]
    if subprocess.run(mount, capture_output=True, env=ENVIRONMENT).returncode:
        pytest.skip("mounting a small disk needs root")
    try:
        recipe, words = Recipe(disk / "work"), ["--corpus", corpus, *QUICK, "--stop-stage", 2]
        complaint = recipe.run(*words, status=1).stderr
        assert "No space left" in complaint or "is full" in complaint
        assert "Traceback" not in complaint
        call("mount", "-o", "remount,size=99m", disk)
        recipe.run(*words)
        name = "ubm/final.dubm"
        assert (recipe.exp / name).read_bytes() == (finished.exp / name).read_bytes()
    finally:
        call("umount", "--lazy", disk)
