"""What run.sh redoes, skips and refuses."""

import fcntl
import json
import os
import pty
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest
import soundfile

from pyfeat.kaldi.archives import Stream
from pyfeat.tsv import read_tsv
from tests.helpers import ENVIRONMENT, QUICK, Recipe, sets, wait_until

LONG_EXTRACTOR = ["--stage", 3, "--stop-stage", 3, *sets("ivector.passes=200")]


@pytest.fixture
def own_corpus(corpus, tmp_path):
    return shutil.copytree(corpus, tmp_path / "corpus")


def start_long_extractor(recipe):
    process = recipe.start(*LONG_EXTRACTOR)
    wait_until(lambda: "iteration 4 " in recipe.log("train_extractor"))
    return process


def test_a_copied_folder_is_up_to_date_and_reads_its_own_archives(copy):
    assert copy.run("--nj", 5).ran == []
    assert f" {copy.exp}/" in (copy.exp / "ivectors/test/ivector.scp").read_text()


def test_a_changed_setting_redoes_what_depends_on_it(copy):
    ran = copy.run(*sets("system.ivector_dnn_age.training.epochs=6")).ran
    assert ran == ["train_ivector_dnn_age", "choose_best", "score", "make_report", "pack_model"]
    assert copy.run("--stop-stage", 4, *sets("ivector.dim=10")).ran == [
        "train_extractor",
        "extract_ivectors",
    ]
    assert copy.run("--stop-stage", 5).ran == ["train_baseline"]


def test_stage_redoes_itself_and_all_that_follows(copy):
    before = (copy.exp / "results.tsv").read_bytes()
    for _ in range(2):
        assert copy.run("--stage", 4, "--stop-stage", 4).ran == ["extract_ivectors"]
    assert copy.run("--stop-stage", 8).ran[0] == "train_baseline"
    assert (copy.exp / "results.tsv").read_bytes() == before


def test_nj_does_not_change_the_ivectors(copy, finished):
    copy.run("--stage", 1, "--stop-stage", 4, "--nj", 3)
    name = "ivectors/test/ivector.ark"
    assert (copy.exp / name).read_bytes() == (finished.exp / name).read_bytes()


def test_stale_or_missing_output_is_refused_and_nothing_is_lost(copy):
    failed = copy.run("--stage", 4, *sets("ubm.gaussians=4"), status=1)
    assert "ubm has changed" in failed.stderr
    assert failed.stderr.endswith("--stage 2\n")
    assert copy.run(*sets("ubm.gaussians=8")).ran == []
    os.truncate(copy.exp / "ivectors/dev/ivector.ark", 99)
    assert copy.run("--stage", 5, status=1).stderr.endswith("--stage 4\n")
    assert copy.run().ran == ["extract_ivectors"]


def test_edits_to_data_directories_count_and_are_checked(copy):
    speaker = (copy.work / "data/train/spk2utt").read_text().split()[0]
    for name, row in (("utt2spk", f"extra {speaker}"), ("wav.scp", "extra /extra.wav")):
        with (copy.work / "data/test" / name).open("a") as table:
            print(row, file=table)
    assert f"train and test share speaker {speaker}" in copy.run(status=1).stderr


def test_bad_recordings_are_listed_count_as_wrong_and_can_be_mended(own_corpus, finished, tmp_path):
    first, second = (row["utt"] for row in read_tsv(finished.exp / "systems/best/test.tsv")[:2])
    whole = (own_corpus / f"{first}.wav").read_bytes()
    (own_corpus / f"{first}.wav").unlink()
    soundfile.write(own_corpus / f"{second}.wav", np.zeros(9000), 16000)
    recipe = Recipe(tmp_path / "work")
    call = ["--corpus", own_corpus, *QUICK, "--systems", "baseline"]
    assert "raise max_unreadable" in recipe.run(*call, *sets("max_unreadable=0"), status=1).stderr
    assert f"{first}.wav: No such file" in recipe.run(*sets("max_unreadable=")).stdout
    rows = read_tsv(recipe.exp / "systems/best/test.tsv")
    assert [(row["status"], row["gender"]) for row in rows[:2]] == [
        ("error", ""),
        ("no_speech", ""),
    ]
    assert recipe.score("best", "minor", "accuracy") <= 1 - 1.99 / len(rows)
    (own_corpus / f"{first}.wav").write_bytes(whole)
    recipe.run("--stop-stage", 1)
    assert first in Stream(recipe.exp / "features/test/frames.scp")


def test_test_labels_change_nothing_but_test_scores(copy, finished):
    table = copy.work / "data/test/spk2gender"
    table.write_text(table.read_text().translate(str.maketrans("fm", "mf")))
    copy.run()
    for name in ("dev.tsv", "test.tsv", "winners.tsv"):
        assert read_tsv(copy.exp / "systems/best" / name) == read_tsv(
            finished.exp / "systems/best" / name
        )
    both = (recipe.score("best", "gender", "accuracy") for recipe in (copy, finished))
    assert sum(both) == pytest.approx(1, abs=1e-3)


def test_a_corpus_with_ages_only_and_no_dev_set(own_corpus, tmp_path):
    (own_corpus / "spk2gender").unlink()
    recipe = Recipe(tmp_path / "work")
    systems = "systems=ivector_dnn_gender,ivector_dnn_age,ensemble_searched,ensemble_male"
    result = recipe.run(
        "--corpus",
        own_corpus,
        *QUICK,
        *sets("system.ivector_dnn_group.layers=[]", "split.dev=0", systems),
    )
    for name in ("ivector_dnn_gender", "ivector_dnn_age_male", "ensemble_male"):
        assert f"{name} is left out" in result.stdout
    assert {row["system"] for row in read_tsv(recipe.exp / "systems/best/winners.tsv")} == {
        "baseline"
    }


def test_too_large_a_model_fails_with_sizes_and_the_way_to_resume(copy):
    failed = copy.run(*sets("ubm.gaussians=2048"), status=1)
    assert "use --set ubm.gaussians=" in failed.stderr
    assert "Traceback" not in failed.stderr
    assert failed.stderr.splitlines()[-1].endswith(f"--work '{copy.work}' --set ubm.gaussians=2048")


def test_one_run_at_a_time_and_an_interrupted_redo_carries_on(copy):
    with start_long_extractor(copy) as process:
        os.killpg(process.pid, signal.SIGSTOP)
        assert "in use by another run" in copy.run(*sets("seed=7"), status=1).stderr
        os.killpg(process.pid, signal.SIGINT)
        os.killpg(process.pid, signal.SIGCONT)
        assert "To resume: " in process.stderr.read()
    assert "seed" not in (copy.work / "work.json").read_text()
    assert copy.run(*LONG_EXTRACTOR).ran == ["train_extractor"]
    assert "resuming after iteration" in copy.log("train_extractor")


def test_a_killed_job_shows_the_end_of_its_log(copy):
    with start_long_extractor(copy) as process:
        os.kill(json.loads((copy.exp / "state/jobs.json").read_text())["pids"][0], signal.SIGKILL)
        complaint = process.stderr.read()
    assert process.returncode == 1
    assert "probably for lack of memory" in complaint
    assert "objective" in complaint


def test_a_restart_cancels_jobs_left_behind(copy):
    with (copy.exp / "state/jobs.lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        left = subprocess.Popen(
            [sys.executable, "-c", "import time; time.sleep(99)"], pass_fds=[lock.fileno()]
        )
    record = json.loads((copy.exp / "state/jobs.json").read_text()) | {"pids": [left.pid]}
    (copy.exp / "state/jobs.json").write_text(json.dumps(record))
    copy.run("--stop-stage", 0)
    assert left.wait(5) == -signal.SIGKILL


def test_a_terminal_shows_progress_and_logs_stay_plain(copy):
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        copy.command(*LONG_EXTRACTOR), stdout=terminal, env=ENVIRONMENT
    ) as process:
        shown = b""
        while b"train_extractor took" not in shown:
            shown += os.read(screen, 4096)
    assert process.returncode == 0
    assert b"\r\x1b[Kstage 3: train_extractor: " in shown
    assert "progress: " in copy.log("train_extractor")
    assert "\x1b" not in copy.log("train_extractor")


@pytest.mark.parametrize(
    "words",
    [
        ["--stage"],
        ["--stage", "abc"],
        ["--stage", 5, "--stop-stage", 4],
        ["--stage", 3],
        ["--set", "corpus=."],
        ["--nj", 0],
        ["--set", "seed"],
        ["--set", "sede=1"],
        ["--recipe", "nothing"],
        ["--corpus", "/no/such/folder"],
        ["--corpus", ""],
        ["surplus"],
        ["--cmd", "no-such.pl"],
        ["--setup", "gpu"],
    ],
)
def test_a_wrong_call_is_one_line_and_leaves_nothing(tmp_path, words):
    assert Recipe(tmp_path / "work").run(*words, status=2).stderr.count("\n") == 1
    assert not (tmp_path / "work").exists()


def test_other_work_is_never_overwritten(copy, corpus, tmp_path):
    assert "holds the work of" in copy.run("--recipe", "demo", status=2).stderr
    assert "overwritten" in copy.run("--corpus", copy.work / "data", status=2).stderr
    shutil.copytree(corpus, tmp_path / "theirs/data/train")
    failed = Recipe(tmp_path / "theirs").run("--corpus", corpus, status=2)
    assert "not made by voxage" in failed.stderr
