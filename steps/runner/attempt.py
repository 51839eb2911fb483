"""A step under way: its jobs, on this machine or on a cluster."""

import shutil
import signal
import sys
import time
from collections.abc import Sequence
from itertools import groupby

from runner.cluster import Submission, outcome_file
from runner.convention import option_in
from runner.display import Follower
from runner.files import read_json
from runner.launcher import Job
from runner.run import SHARDS_FILE, WANTS_SHARDS, Refusal, Run
from runner.step import Step

LOG_LINES_SHOWN = 15
MAX_REPEATS = 3
FULL_DISK_BYTES = 1 << 20


class Attempt:
    """On a cluster, a step with shards takes turns between its own job and their arrays."""

    def __init__(self, step: Step, stage: int, run: Run, cores: int, lock: int) -> None:
        self.step, self.cores, self.began, self.peak_mb = step, cores, time.monotonic(), 0.0
        self._run, self._lock, self._cmd = run, lock, run.launcher(stage, step.uses_gpu)
        self._is_sharded = bool(self._cmd and step.declared.get("shards") and run.nj > 1)
        self._is_sharded &= not step.uses_gpu  # one GPU is faster than summing many parts
        self._count = self._array_size() if step.declared.get("array") else 1
        self._is_resumed = step.begin(stage)
        numbers = range(1, (run.nj if self._is_sharded else self._count) + 1)
        logs = [step.log(), *map(step.log, numbers)]
        for log in [] if self._is_resumed else [*logs, *step.numbered_logs()]:
            log.unlink(missing_ok=True)
        self.follower = Follower(step.name + " (resuming)" * self._is_resumed, logs)
        self._jobs: dict[int, Job] = {}
        self._runners: Sequence[Job | Submission] = []
        self._requests: list[object] = []
        self._tasks = 0  # of the array that is under way, if one is

    @property
    def note(self) -> str:
        is_cut = self.step.declared.get("array") and self._count < self._run.nj
        return f"its size or the free memory allows {self._count} of {self._run.nj} jobs" * bool(
            is_cut and self._run.is_nj_given
        )

    @property
    def pids(self) -> list[int]:
        return [pid for each in self._runners if (pid := each.pid)]

    @property
    def is_done(self) -> bool:
        return all(job.status == 0 for job in self._jobs.values())

    def start(self) -> None:
        step = self.step
        if not step.declared.get("array"):
            is_here = step.declared.get("here") and self._is_sharded == ("shards" in step.declared)
            return self._launch([1], 0, bool(is_here))
        outcomes = {k: outcome_file(step, str(self._count), k) for k in range(1, self._count + 1)}
        left = [k for k, path in outcomes.items() if (read_json(path) or {}).get("status") != 0]
        self._launch(left, self._count)

    def poll(self) -> bool:
        """True if it has started further jobs."""
        for each in self._runners:
            each.poll()
        statuses = {job.status for job in self._jobs.values()}
        if statuses <= {0, WANTS_SHARDS}:
            self.peak_mb = max(self.peak_mb, sum(job.peak_mb for job in self._jobs.values()))
        if self._is_sharded and self._tasks and statuses == {0}:
            self.start()
        elif self._is_sharded and not self._tasks and statuses == {WANTS_SHARDS}:
            self._requests.append(request := read_json(self.step.scratch / SHARDS_FILE))
            if self._requests.count(request) > MAX_REPEATS:
                raise Refusal(f"{self.step.name}: what its tasks write does not reach other nodes")
            self._launch(request["missing"], request["shards"])
        else:
            return False
        return True

    def failure(self) -> str:
        """On a cluster, a task's siblings may finish first, so that they need not run again."""
        failed = {number: job for number, job in self._jobs.items() if job.status}
        is_waiting = any(job.status is None for job in self._jobs.values())
        if not failed or (is_waiting and self._cmd):
            return ""
        which = f" (task {', '.join(map(str, failed))} of {self._tasks})" * (self._tasks > 1)
        return f"{self.step.name}{which} failed{_cause(next(iter(failed.values())))}"

    def cancel(self) -> None:
        for each in self._runners:
            each.cancel()

    def _array_size(self) -> int:
        limits = [self._run.nj, self.step.part_count()]
        limits += [self._run.gpu_jobs] * self.step.uses_gpu
        return min(limits + [self._run.jobs_in_memory(self.step.memory_mb)] * (not self._cmd))

    def _launch(self, numbers: Sequence[int], tasks: int, is_here: bool = False) -> None:
        """These tasks of an array or, with no `tasks`, the step's one job."""
        step, self._tasks, is_local = self.step, tasks, is_here or not self._cmd
        threads = 1 if tasks or self._cmd else self.cores
        threads = threads if is_local else int(option_in(self._cmd, "num-threads") or 1)
        count = self._run.nj if self._is_sharded else self._count
        common = sys.executable, step.script, step.work, step.scratch, threads, count
        self._jobs = {}
        for number in numbers:
            own = 0 if self._is_sharded and not tasks else number
            command = list(map(str, (*common, own, step.system or step.stream, step.fold)))
            self._jobs[number] = Job(command, step.log(number if tasks else 0), threads)
        runs = groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
        spans = ({number: self._jobs[number] for _, number in run} for _, run in runs)
        submissions = (Submission(step, self._cmd, jobs, str(tasks)) for jobs in spans)
        self._runners = list(self._jobs.values() if is_local else submissions)
        for each in self._runners:
            each.start(self._lock)


def _cause(job: Job) -> str:
    if job.loss:
        return f":\n  {job.loss}"
    lines = job.log.read_text(encoding="utf-8", errors="replace").splitlines()
    lines = [
        line for line in lines if not line.startswith(("# ", "progress: ", "note: ", "show: "))
    ]
    killed = job.status == -signal.SIGKILL
    if not killed and lines and lines[-1].startswith("error: "):
        return f": {lines[-1].removeprefix('error: ')}\nIts log: {job.log}"
    if shutil.disk_usage(job.log.parent).free < FULL_DISK_BYTES:
        return f": the disk of {job.log.parent} is full; make room"
    how = f" with status {job.status}"
    if killed:
        how = ": it was killed, probably for lack of memory"
    elif job.status == -signal.SIGTERM:
        how = ": it was cancelled, or ran out of time"
    return "\n  ".join([f"{how}. The end of {job.log}:", *lines[-LOG_LINES_SHOWN:]])
