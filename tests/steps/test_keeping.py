"""Users' edits and mistakes cost them no finished work."""

import os
import shutil

from tests.helpers import QUICK, Recipe, sets


def test_taking_back_a_wrong_setting_brings_the_old_output_back(copy, finished):
    copy.run(*sets("ivector.dim=600"), status=1)
    assert copy.run(*sets("ivector.dim=20")).ran == []
    name = "extractor/final.ie"
    assert (copy.exp / name).read_bytes() == (finished.exp / name).read_bytes()
    assert not list(copy.exp.glob("state/shelved/*"))


def test_a_wrong_corpus_or_model_file_loses_nothing(copy, corpus, tmp_path):
    models = sets("ubm.kaldi_file=nothing.ubm", "frontend.preset=kaldi")
    assert "nothing.ubm does not exist" in copy.run(*models, status=2).stderr
    (tmp_path / "empty").mkdir()
    copy.run("--corpus", tmp_path / "empty", status=1)
    assert copy.run("--corpus", corpus).ran == []


def test_edited_labels_keep_the_ivectors_and_are_backed_up_before_stage_0(copy):
    table = copy.work / "data/test/spk2age"
    table.write_text(edited := table.read_text().replace(" 30", " 31"))
    (copy.work / "data/train/notes").write_text("mine")
    assert copy.run("--stop-stage", 5).ran == ["train_baseline"]
    backup = copy.work / "data/.backup/1"
    assert str(backup) in copy.run("--stage", 0, "--stop-stage", 0).stdout
    assert (backup / "test/spk2age").read_text() == edited
    assert (backup / "train/notes").read_text() == "mine"
    assert "backup" not in copy.run("--stage", 0, "--stop-stage", 0).stdout


def test_swapped_ivectors_are_scored_but_give_no_model(copy, finished):
    copy.run("--stop-stage", 4, *sets("seed=1", "systems=baseline"))
    for name in ("train", "dev", "test"):
        shutil.copy(finished.exp / f"ivectors/{name}/ivector.scp", copy.exp / "ivectors" / name)
    result = copy.run("--stage", 5)
    assert "there is no model folder" in result.stdout
    assert "voxage predict" not in result.stdout
    assert not (copy.exp / "model").exists()
    assert copy.score("baseline", "age", "mae") == finished.score("baseline", "age", "mae")


def test_commands_are_retried_and_their_audio_is_followed(corpus, tmp_path):
    own, tool = shutil.copytree(corpus, tmp_path / "my corpus"), tmp_path / "tool"
    lines = map(str.split, (own / "wav.scp").read_text().splitlines())
    (own / "wav.scp").write_text(
        "".join(f"{utt} env -C {tmp_path} ./tool {wav} |\n" for utt, wav in lines)
    )
    recipe, call = Recipe(tmp_path / "work"), ["--corpus", own, *QUICK, "--stop-stage", 1]
    assert "status 127" in recipe.run(*call, status=1).stderr
    tool.symlink_to(shutil.which("cat"))
    assert recipe.run(*call).ran == ["make_features", "join_features"]
    os.utime(own / "s00-0.wav", (0, 0))
    assert "make_features" in recipe.run(*call).ran


def test_what_is_not_used_is_named(corpus, tmp_path):
    for name in ("train", "eval"):
        shutil.copytree(corpus, tmp_path / "corpus" / name)
    call = ["--corpus", tmp_path / "corpus", "--stop-stage", 0, *sets("traits=gender,agee")]
    output = Recipe(tmp_path / "work").run(*call).stdout
    assert "note: eval in" in output
    assert "agee is not learned" in output
    assert "dev and test were drawn" in output


def test_a_folder_named_like_the_start_of_its_corpus_can_be_copied(corpus, tmp_path):
    own, recipe = shutil.copytree(corpus, tmp_path / "kids_audio"), Recipe(tmp_path / "kids")
    recipe.run("--corpus", own, "--stop-stage", 1)
    copied = Recipe(shutil.copytree(recipe.work, tmp_path / "copy"))
    assert copied.run("--stop-stage", 1).ran == []
