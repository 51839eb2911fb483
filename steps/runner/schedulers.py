"""What differs between Slurm and Grid Engine: submitting an array, asking after it, ending it."""

import getpass
import os
import re
import subprocess
from collections.abc import Sequence
from typing import Protocol

from runner.run import Refusal

ACTIVE, ENDED = "active", "ended"
SECONDS_FOR_AN_ANSWER = 120


class Scheduler(Protocol):
    task_variable: str

    def flags(self, name: str, tasks: range, at_once: str) -> list[str]:
        """With these, the command prints the job's number."""

    def states(self, job: str, tasks: range) -> dict[int, str] | None:
        """ACTIVE, ENDED, or how the task failed; None if the scheduler does not answer."""

    def cancel(self, name: str) -> None: ...


class Slurm:
    task_variable = "SLURM_ARRAY_TASK_ID"
    _FAILED = ("CANCELLED", "TIMEOUT", "OUT_OF_MEMORY", "FAILED", "NODE_FAIL", "BOOT_FAIL")

    def flags(self, name: str, tasks: range, at_once: str) -> list[str]:
        array = f"--array={tasks[0]}-{tasks[-1]}" + f"%{at_once}" * bool(at_once)
        return ["--parsable", f"--job-name={name}", array, "--output=/dev/null"]

    def states(self, job: str, tasks: range) -> dict[int, str] | None:
        answer = call(["squeue", "-h", "--array", "--states=all", "--jobs", job, "-o", "%K %T"])
        if answer.returncode and "Invalid job id" not in answer.stderr:
            return None
        listed = {int(k): state for k, state in re.findall(r"(?m)^(\d+) (\w+)", answer.stdout)}
        return {task: self._state(listed.get(task, "COMPLETED")) for task in tasks}

    def cancel(self, name: str) -> None:
        call(["scancel", f"--user={getpass.getuser()}", f"--name={name}"])

    def _state(self, word: str) -> str:
        if word in (*self._FAILED, "PREEMPTED", "DEADLINE"):
            return f"Slurm says {word}"
        return ENDED if word == "COMPLETED" else ACTIVE


class GridEngine:
    task_variable = "SGE_TASK_ID"

    def flags(self, name: str, tasks: range, at_once: str) -> list[str]:
        return ["-terse", "-N", name, "-t", f"{tasks[0]}-{tasks[-1]}", "-j", "y", "-o", "/dev/null"]

    def states(self, job: str, tasks: range) -> dict[int, str] | None:
        if (answer := call(["qstat", "-g", "d", "-u", getpass.getuser()])).returncode:
            return None
        rows = (row for row in map(str.split, answer.stdout.splitlines()) if row[:1] == [job])
        stuck = f"Grid Engine holds it in an error state; see qstat -j {job}"
        listed = {row[-1]: stuck if "E" in row[4] else ACTIVE for row in rows}
        return {task: listed.get(str(task), ENDED) for task in tasks}

    def cancel(self, name: str) -> None:
        call(["qdel", name])


SCHEDULERS: dict[str, Scheduler] = {"slurm": Slurm(), "sge": GridEngine()}
PROGRAMS = {"slurm": "sbatch", "sge": "qsub"}


def submit(command: Sequence[str], script: str) -> str:
    """Gives the job's number."""
    answer = call(command, script)
    number = re.search(r"(?m)^\d+", answer.stdout)
    if answer.returncode or not number:
        complaint = " ".join((answer.stderr + answer.stdout).split())
        raise Refusal(f"{' '.join(command)} was refused: {complaint}")
    return number[0]


def call(command: Sequence[str], text: str = "") -> "subprocess.CompletedProcess[str]":
    # Inside a batch job, its own allocation would pass for a request, and filters hide jobs.
    inherited = ("SLURM_", "SQUEUE_", "SCANCEL_")
    kept = ("SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_CLUSTERS", "SLURM_JWT")
    environment = {k: v for k, v in os.environ.items() if k in kept or not k.startswith(inherited)}
    try:
        return subprocess.run(
            command,
            input=text,
            env=environment,
            capture_output=True,
            text=True,
            errors="surrogateescape",
            timeout=SECONDS_FOR_AN_ANSWER,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return subprocess.CompletedProcess(command, 1, "", str(error))
