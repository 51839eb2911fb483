"""Launchers, where no scheduler is needed."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runner.convention import Call, unsplittable
from runner.launcher import Job
from runner.run import Refusal, Run
from tests.helpers import sets

# As Kaldi's run.pl: other options are ignored, and bash reads the command again.
SITES_OWN = """#!/bin/bash
echo "$*" >>"$0.calls"
while [[ $1 == --* ]]; do shift 2; done
range=${1#JOB=} log=$2 && shift 2
for job in $(seq "${range%:*}" "${range#*:}"); do
  line="$*"
  env -i PATH="$PATH" bash -c "${line//JOB/$job}" >"${log//JOB/$job}" 2>&1 || failed=1
done
exit ${failed:-0}
"""


def test_a_sites_own_launcher_gets_each_stages_options(copy, finished, tmp_path):
    (tmp_path / "run.pl").write_text(SITES_OWN)
    (tmp_path / "run.pl").chmod(0o755)
    (copy.work / "cmd.sh").write_text(f'cmd={tmp_path}/run.pl\nstage_options[4]="--time 9"\n')
    result = copy.run("--stage", 4, "--stop-stage", 5)
    assert result.ran == ["extract_ivectors", "train_baseline"]
    calls = (tmp_path / "run.pl.calls").read_text().splitlines()
    assert [line.split()[:3] for line in calls] == [
        ["--time", "9", "JOB=1:3"],
        ["--mem", "4G", "JOB=1:1"],
    ]
    name = "systems/baseline/test.tsv"
    assert (copy.exp / name).read_bytes() == (finished.exp / name).read_bytes()


def test_only_steps_that_use_a_gpu_ask_for_one(copy, tmp_path):
    (tmp_path / "run.pl").write_text('#!/bin/sh\necho "refused: $1 $2 $3 $4" >&2\nexit 1\n')
    (tmp_path / "run.pl").chmod(0o755)
    words = "--cmd", tmp_path / "run.pl", *sets("device=cuda")
    assert "refused: --mem 6G --gpu 1" in copy.run("--stage", 6, *words, status=1).stderr
    assert "refused: --mem 4G JOB" in copy.run("--stage", 5, *words, status=1).stderr


def test_more_jobs_than_parts_are_fewer_with_a_note(copy):
    assert "allows 3 of 40 jobs" in copy.run("--stage", 1, "--stop-stage", 1, "--nj", 40).stdout


def test_an_option_of_cmd_beats_the_stages_and_memory_limits_jobs():
    run = Run(
        None, 9, 8, "", "", True, ["q.pl", "--mem=9G"], [["--mem", "2G", "-q", "a"]], 2500, None, 1
    )
    assert run.launcher(0, True) == ["q.pl", "--mem=9G", "-q", "a", "--gpu", "1"]
    assert (run.jobs_in_memory(1000), run.jobs_in_memory(9000)) == (2, 1)


def test_a_job_gets_its_own_number_of_threads(tmp_path):
    code = "import torch; print(torch.get_num_threads())"
    job = Job([sys.executable, "-c", code], tmp_path / "log", 1)
    with (tmp_path / "lock").open("w") as lock:
        job.start(lock.fileno())
    job.poll(block=True)
    assert "\n1\n" in job.log.read_text()


@given(st.text(st.characters(exclude_characters="\0", codec="utf-8"), min_size=1))
def test_any_word_passes_a_launcher_unchanged(word):
    line = Call.parse(["log", "printf", "%s", unsplittable(word)]).shell_line()
    assert subprocess.check_output(["bash", "-c", line]) == word.encode()


@pytest.mark.parametrize(
    "words", [["log"], ["JOB=0:2", "JOB.log", "true"], ["JOB=1:2", "log", "true"], ["--mem", "1G"]]
)
def test_a_wrong_call_is_refused(words):
    with pytest.raises(Refusal):
        Call.parse(words)
