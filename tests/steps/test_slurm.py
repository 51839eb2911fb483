"""The launcher and the recipe on a real Slurm."""

import os
import shutil
import signal
import subprocess
import sys

import psutil
import pytest

from tests.helpers import ENVIRONMENT, QUICK, ROOT, Recipe, Started, call, sets, wait_until

SUBMIT = sys.executable, ROOT / "steps" / "submit.py", "slurm"
SMALL = [*QUICK, *sets("ivector.passes=1", "systems=baseline")]


def submit(folder, *words):
    command = list(map(str, [*SUBMIT, *words]))
    return Started(command, cwd=folder, env=ENVIRONMENT, stderr=subprocess.PIPE, text=True)


def running(slurm):
    return [task for task, _, state in slurm() if state == "RUNNING"]


def until(condition):
    wait_until(condition, pause=0.1)


def test_kaldis_convention(slurm, tmp_path):
    options = "--mem", "300M", "--num-threads", 2, "--time", "0:05:00", "JOB=2:3"
    said = "echo", "task JOB:", "$OMP_NUM_THREADS", "$SLURM_MEM_PER_NODE", "|", "tee", "out.JOB"
    call(*SUBMIT, *options, "my log/a.JOB.log", *said, cwd=tmp_path)
    assert (tmp_path / "out.3").read_text() == "task 3: 2 300\n"
    assert "task 2: 2 300\n# Ended (code 0)" in (tmp_path / "my log/a.2.log").read_text()


def test_a_site_is_not_guessed_and_its_refusal_is_shown(slurm, tmp_path):
    refused = call(*SUBMIT, "-p", "shared", tmp_path / "log", "true", status=1).stderr
    assert "invalid partition specified: shared" in refused
    assert (
        "does not say what --qos means"
        in call(*SUBMIT, "--qos", "x", "log", "true", status=1).stderr
    )


def test_a_job_that_asked_for_a_gpu_and_finds_none_fails(slurm, tmp_path):
    if shutil.which("nvidia-smi"):
        pytest.skip("this machine may have a GPU")
    (tmp_path / "site.conf").write_text("command sbatch\noption gpu=* --comment=gpu:$0\n")
    call(
        *SUBMIT, "--config", "site.conf", "--gpu", 1, "log", "touch", "ran", status=1, cwd=tmp_path
    )
    assert "asked for a GPU" in (tmp_path / "log").read_text()
    assert not (tmp_path / "ran").exists()


def test_each_lost_task_is_named(slurm, tmp_path):
    """The first fails in a pipe; the others are cancelled while running and while queued."""
    line = "[", "JOB", "=", 1, "]", "&&", "false", "|", "cat", "||", "[", "JOB", "!=", 1, "]"
    with submit(
        tmp_path, "--max-jobs-run", 1, "--grace", 1, "JOB=1:3", "JOB.log", *line, "&&", "sleep", 99
    ) as process:
        until(lambda: any(task.endswith("_2") for task in running(slurm)))
        call("scancel", *(task for task, *_ in slurm() if not task.endswith("_1")))
        complaints = process.stderr.read().splitlines()
    assert process.returncode == 1
    assert complaints[0].startswith("task 1: it ended with status 1")
    assert [line[:7] for line in complaints[1:] if "cancelled" in line.lower()] == [
        "task 2:",
        "task 3:",
    ]


def test_a_status_that_arrives_late_still_counts(slurm, tmp_path):
    """As over NFS: the `mv` of its status file takes effect after it has left the queue."""
    (tmp_path / "mv").write_text(f'#!/bin/sh\necho "$1 $2" >{tmp_path}/late\n')
    (tmp_path / "mv").chmod(0o755)
    (tmp_path / "site.conf").write_text(f"command sbatch --export=PATH={tmp_path}:/usr/bin:/bin\n")
    with submit(tmp_path, "--config", "site.conf", "log", "true") as process:
        until(lambda: (tmp_path / "late").exists() and not slurm())
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(3)
        os.rename(*(tmp_path / "late").read_text().split())
    assert process.returncode == 0


@pytest.fixture(scope="module")
def gated(corpus, tmp_path_factory):
    """Four segments of each recording, so that every step has several shards. Reading waits while
    the folder `gate-SPEAKER` exists."""
    folder = tmp_path_factory.mktemp("gated")
    speakers = dict(map(str.split, (corpus / "utt2spk").read_text().splitlines()))
    wait = "while [ -e {0}/gate-{1} ] && kill -0 $PPID; do mkdir -p {0}/waiting; sleep 0.1; done;"
    wait += " cat {2}.wav |"
    tables = {
        "wav.scp": [f"{k} {wait.format(folder, s, corpus / k)}" for k, s in speakers.items()],
        "utt2spk": [f"{k}-{n} {s}" for k, s in speakers.items() for n in range(4)],
        "segments": [f"{k}-{n} {k} {n / 10} -1" for k in speakers for n in range(4)],
    }
    for name, lines in tables.items():
        (folder / name).write_text("\n".join(lines) + "\n")
    for name in ("spk2gender", "spk2age"):
        shutil.copy(corpus / name, folder)
    return folder


@pytest.fixture(scope="module")
def local(gated, tmp_path_factory):
    recipe = Recipe(tmp_path_factory.mktemp("local"))
    recipe.run("--corpus", gated, *SMALL, "--stop-stage", 5)
    return recipe


def test_a_run_survives_lost_tasks_and_equals_a_local_one(slurm, gated, local, tmp_path):
    recipe = Recipe(tmp_path / "my JOB's $work")
    words = "--corpus", gated, *SMALL, "--cmd", "slurm --mem 1G", "--nj", 4, "--stop-stage", 5
    speaker = (local.work / "data/test/spk2utt").read_text().split()[0]
    (gate := gated / f"gate-{speaker}").mkdir()

    def stuck():
        """Starts the run, and waits until only the test set's task is left."""
        shutil.rmtree(gated / "waiting", ignore_errors=True)
        process = recipe.start(*words)
        until(lambda: (gated / "waiting").exists() and len(slurm()) == 1)
        return process

    with stuck() as process:
        call("scancel", *running(slurm))
        complaint = process.stderr.read()
    assert "stage 1: make_features (task 4 of 4) failed" in complaint
    assert "cancelled" in complaint.lower()
    with stuck() as process:
        jobs = (
            each
            for each in psutil.process_iter(["cmdline"])
            if str(recipe.work) in (each.info["cmdline"] or [])
        )
        next(job for job in jobs if job.info["cmdline"][1].endswith("make_features.py")).kill()
        assert "(task 4 of 4) failed: it was killed" in process.stderr.read()
    with stuck() as process:
        os.killpg(process.pid, signal.SIGINT)
        assert "Interrupted. To resume" in process.stderr.read()
    until(lambda: not slurm())
    with stuck() as process:  # as when the login node goes down
        (left,) = running(slurm)
        for each in [*psutil.Process(process.pid).children(recursive=True)[::-1], process]:
            each.kill()
    with recipe.start(*words) as process:
        until(lambda: left not in running(slurm))
        gate.rmdir()
        assert process.stderr.read() == ""
    assert [recipe.log(f"make_features.{k}").count("# Started") for k in range(1, 5)] == [
        1,
        1,
        1,
        5,
    ]
    assert all(
        recipe.log(f"{step}.2")
        for step in ("train_ubm", "collect_statistics", "train_extractor", "extract_ivectors")
    )
    for name in ("ubm/final.dubm", "extractor/final.ie", "systems/baseline/test.tsv"):
        assert (recipe.exp / name).read_bytes() == (local.exp / name).read_bytes(), name


def test_a_whole_run_in_one_batch_job_resumes_when_it_is_requeued(slurm, copy):
    redo = (
        "--work",
        copy.work,
        "--stage",
        3,
        "--stop-stage",
        3,
        "--nj",
        9,
        *sets("ivector.passes=200"),
    )
    output = copy.work / "job.out"
    batch = "sbatch", "--parsable", "-c1", "--open-mode=append", f"--output={output}", "run.sh"
    job = call(*batch, *redo, cwd=ROOT).stdout.strip()
    wait_until(lambda: "iteration 4 " in copy.log("train_extractor"))
    call("scontrol", "requeue", job)
    until(lambda: slurm()[0][2] == "PENDING")
    # Slurm would wait two minutes, and refuses a start within the second of the requeue.
    call("scontrol", "update", f"job={job}", "StartTime=now+2")
    until(lambda: not slurm())
    assert "lowered to the 1 cores" in output.read_text()
    assert "train_extractor took" in output.read_text()
    assert copy.log("train_extractor").count("iteration 1 ") == 1
