"""Runs the steps of one line of run.sh: side by side where cores and their order allow."""

import os
import signal
import sys
import time

from runner import ledger, lock
from runner.display import Display, Follower, duration
from runner.launcher import Job
from runner.run import Refusal, Run
from runner.step import Step

POLL_SECONDS = 0.02
LOG_LINES_SHOWN = 15


class Attempt:
    """A step under way."""

    def __init__(self, step: Step, stage: int, cores: int) -> None:
        self.step, self.cores, self.began = step, cores, time.monotonic()
        count = cores if step.declared.get("array") else 1
        self.threads = cores // count
        resumed = step.begin(stage)
        common = step.script, step.work, step.scratch, self.threads, count
        subject = step.system or step.stream
        self.jobs = [
            Job([sys.executable, *map(str, (*common, job, subject, step.fold))], step.log(job))
            for job in range(1, count + 1)
        ]
        for job in [] if resumed else self.jobs:
            job.log.unlink(missing_ok=True)
        title = step.name + " (resuming)" * resumed
        self.follower = Follower(title, [job.log for job in self.jobs])


class Schedule:
    def __init__(self, steps: list[Step], stage: int, run: Run, jobs_lock: int) -> None:
        self._waiting, self._stage, self._run, self._lock = list(steps), stage, run, jobs_lock
        self._before = {step.name: {each.name for each in step.earlier()} for step in steps}
        self._running: list[Attempt] = []
        self._title = f"stage {stage}: "
        self._display = Display(self._title)

    def complete(self) -> None:
        try:
            while self._waiting or self._running:
                if step := self._next_ready():
                    self._start(step)
                else:
                    self._watch()
        finally:
            for attempt in self._running:
                for job in attempt.jobs:
                    job.cancel()
            self._display.close()

    def _cores(self, step: Step) -> int:
        # Small batches gain little from threads, and on one thread --nj cannot change the result.
        return 1 if step.system or step.declared.get("light") else self._run.nj

    def _next_ready(self) -> Step | None:
        free = self._run.nj - sum(attempt.cores for attempt in self._running)
        unfinished = {step.name for step in self._waiting} | {a.step.name for a in self._running}
        for step in self._waiting if free else []:
            if self._cores(step) <= free and not self._before[step.name] & unfinished:
                return step
        return None

    def _start(self, step: Step) -> None:
        self._waiting.remove(step)
        run, stage = self._run, self._stage
        if not (reason := step.why_stale()):
            return self._display.say(f"{self._title}{step.name} is up to date")
        if run.stage is not None and stage < run.stage:
            raise Refusal(
                f"--stage {run.stage} builds on stage {stage} ({step.name}), but {reason}.\n"
                f"Run: {run.program} --stage {stage}"
            )
        if kept := step.back_up_edits():
            self._display.say(f"note: {kept}")
        self._running.append(attempt := Attempt(step, stage, self._cores(step)))
        self._display.announce(attempt.follower)
        for job in attempt.jobs:
            job.start(attempt.threads, self._lock)
        self._record_jobs(step)

    def _record_jobs(self, step: Step) -> None:
        jobs = (job for attempt in self._running for job in attempt.jobs if job.status is None)
        lock.record_jobs(step.work, [job.process.pid for job in jobs if job.process])

    def _watch(self) -> None:
        time.sleep(POLL_SECONDS)
        if str(os.getppid()) != os.environ["VOXAGE_LOCKED_BY"]:  # run.sh was killed
            raise SystemExit(1)
        for attempt in self._running:
            for job in attempt.jobs:
                job.poll()
        self._display.update([attempt.follower for attempt in self._running])
        for attempt in [a for a in self._running if all(job.status == 0 for job in a.jobs)]:
            self._finish(attempt)
        for attempt in self._running:
            if failed := next((job for job in attempt.jobs if job.status), None):
                raise Refusal(
                    f"{self._title}{attempt.step.name} failed{_cause(failed)}\n"
                    f"To resume: {self._run.command}"
                )

    def _finish(self, attempt: Attempt) -> None:
        self._running.remove(attempt)
        step, seconds = attempt.step, time.monotonic() - attempt.began
        step.finish(self._stage, seconds, sum(job.peak_mb for job in attempt.jobs))
        self._record_jobs(step)
        ledger.write_timings(step.work)
        self._display.say(f"{self._title}{step.name} took {duration(seconds)}")


def _cause(job: Job) -> str:
    lines = job.log.read_text(encoding="utf-8", errors="replace").splitlines()
    lines = [line for line in lines if not line.startswith(("# ", "progress: ", "note: "))]
    killed = job.status == -signal.SIGKILL
    if not killed and lines and lines[-1].startswith("error: "):
        return f": {lines[-1].removeprefix('error: ')}\nIts log: {job.log}"
    how = ": it was killed, probably for lack of memory" if killed else f" with status {job.status}"
    return "\n  ".join([f"{how}. The end of {job.log}:", *lines[-LOG_LINES_SHOWN:]])
