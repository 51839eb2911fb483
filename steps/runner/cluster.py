"""Jobs that go through `$cmd JOB=1:N log command...`, whoever's launcher that is."""

import contextlib
import json
import os
import secrets
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path

from runner import lock, queueing
from runner.convention import unsplittable
from runner.files import read_json, refresh, remove, write_whole
from runner.launcher import Job
from runner.run import SECONDS_FOR_NFS, WANTS_SHARDS, state_folder
from runner.step import SCRIPTS, Step

SECONDS_FOR_CANCELLING = 30
# Launchers pass on PATH at most.
_PASSED = ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH", "HOME", "HF_HOME", "HF_HUB_CACHE")


class Submission:
    """One call of the launcher, for jobs with consecutive numbers."""

    def __init__(self, step: Step, cmd: Sequence[str], jobs: Mapping[int, Job], tag: str) -> None:
        self._step, self._cmd, self._jobs, self._tag = step, cmd, jobs, tag
        self._order = _orders(step.work) / f"{step.key}.{secrets.token_hex(4)}.json"
        self._logs, first = _logs(step.work), min(jobs)
        self._output = self._logs / f"{step.key}.{first}.launcher"
        self._process: subprocess.Popen[bytes] | None = None
        self._ended_at: float | None = None

    @property
    def pid(self) -> int | None:
        """Negative, as it leads a group of processes."""
        return -self._process.pid if self._process and self._process.poll() is None else None

    def start(self, lock_descriptor: int) -> None:
        self._write_order()
        words = [sys.executable, str(SCRIPTS / "run_task.py"), str(self._order)]
        names = ("JOB" + "_" * length for length in count())
        variable = next(name for name in names if not any(name in word for word in words))
        call = [*self._cmd, f"{variable}={min(self._jobs)}:{max(self._jobs)}", self._log(variable)]
        self._logs.mkdir(parents=True, exist_ok=True)
        with self._output.open("wb") as output:
            self._process = subprocess.Popen(
                [*call, *map(unsplittable, words), variable],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=[lock_descriptor],
                start_new_session=True,  # Ctrl-C reaches it through `cancel`, once
            )

    def poll(self) -> None:
        if not self._process or self._process.poll() is None or not self._order.exists():
            return
        self._ended_at = self._ended_at or time.monotonic()
        refresh(self._step.scratch)
        outcomes = {k: read_json(outcome_file(self._step, self._tag, k)) for k in self._jobs}
        is_early = time.monotonic() - self._ended_at < SECONDS_FOR_NFS
        if not self._process.returncode and not all(outcomes.values()) and is_early:
            return
        remove(self._order)
        for number, job in self._jobs.items():
            if outcome := outcomes[number]:
                job.status, job.peak_mb = outcome["status"], outcome["peak_mb"]
            else:
                job.status, job.loss = 1, self._why_lost(number)

    def cancel(self) -> None:
        remove(self._order)
        if self._process and self._process.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGTERM)
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(SECONDS_FOR_CANCELLING)

    def _log(self, task: object) -> str:
        return str(self._logs / f"{self._step.key}.{task}.log")

    def _write_order(self) -> None:
        tasks = {}
        for number, job in self._jobs.items():
            remove(outcome := outcome_file(self._step, self._tag, number))
            remove(Path(self._log(number)))
            tasks[number] = {"command": job.command, "log": str(job.log), "outcome": str(outcome)}
        order = {
            "tasks": tasks,
            "threads": next(iter(self._jobs.values())).threads,
            "successes": [0, WANTS_SHARDS],
            "environment": {name: os.environ[name] for name in _PASSED if name in os.environ},
            "folder": os.getcwd(),
            "lock": str(lock.tasks_file(self._step.work)),
        }
        write_whole(self._order, json.dumps(order))

    def _why_lost(self, number: int) -> str:
        """What the launcher said, and the end of its log of the task."""
        files = (path for path in (self._output, Path(self._log(number))) if path.exists())
        lines = [line for path in files for line in path.read_text("utf-8", "replace").splitlines()]
        others = ("# ", *(f"task {other}:" for other in self._jobs if other != number))
        said = [line for line in lines if line.strip() and not line.startswith(others)]
        return "\n  ".join(said[-6:]) or "its launcher returned, but the task did not run"


def outcome_file(step: Step, tag: str, number: int) -> Path:
    return step.scratch / f"outcome.{tag}.{number}.json"


def cancel_leftovers(work: Path) -> None:
    """Of a run that was killed before it could cancel its own."""
    remove(_orders(work))
    queueing.cancel_left_in(_logs(work))


def _orders(work: Path) -> Path:
    return state_folder(work) / "orders"


def _logs(work: Path) -> Path:
    return work / "exp" / "log" / "cmd"
