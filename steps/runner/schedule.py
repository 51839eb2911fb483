"""Runs the steps of one line of run.sh: side by side where cores, memory and their order allow."""

import os
import time

from runner import ledger, lock
from runner.attempt import Attempt
from runner.display import Display, duration
from runner.run import Refusal, Run
from runner.step import Step

POLL_SECONDS, POLL_SECONDS_ON_CLUSTER = 0.02, 0.2


class Schedule:
    def __init__(self, steps: list[Step], stage: int, run: Run, jobs_lock: int) -> None:
        self._waiting, self._stage, self._run, self._lock = list(steps), stage, run, jobs_lock
        self._before = {step.name: {each.name for each in step.earlier()} for step in steps}
        self._running: list[Attempt] = []
        self._failures: list[str] = []
        self._title = f"stage {stage}: "
        self._display = Display(self._title)

    def complete(self) -> None:
        """After a failure, jobs on a cluster may finish, as they have waited for their turn."""
        try:
            while self._waiting or self._running:
                if step := self._next_ready():
                    self._start(step)
                else:
                    self._watch()
                if self._failures and not (self._run.cmd and self._running):
                    raise Refusal("\n".join([*self._failures, f"To resume: {self._run.command}"]))
        finally:
            for attempt in self._running:
                attempt.cancel()
            self._display.close()

    def _cores(self, step: Step) -> int:
        # Small batches gain little from threads, and on one thread --nj cannot change the result.
        return 1 if self._run.cmd or step.system or step.declared.get("light") else self._run.nj

    def _fits(self, step: Step) -> bool:
        run, on_gpu = self._run, sum(attempt.step.uses_gpu for attempt in self._running)
        has_memory = len(self._running) < run.jobs_in_memory(step.memory_mb)
        return bool(run.cmd) or (has_memory and not (step.uses_gpu and on_gpu >= run.gpu_jobs))

    def _next_ready(self) -> Step | None:
        free = self._run.nj - sum(attempt.cores for attempt in self._running)
        unfinished = {step.name for step in self._waiting} | {a.step.name for a in self._running}
        for step in self._waiting if free and not self._failures else []:
            if (
                self._fits(step)
                and self._cores(step) <= free
                and not self._before[step.name] & unfinished
            ):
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
        self._running.append(attempt := Attempt(step, stage, run, self._cores(step), self._lock))
        self._display.announce(attempt.follower)
        if attempt.note:
            self._display.say(f"  note: {attempt.note}")
        attempt.start()
        self._record_jobs(step)

    def _record_jobs(self, step: Step) -> None:
        lock.record_jobs(step.work, [pid for attempt in self._running for pid in attempt.pids])

    def _watch(self) -> None:
        time.sleep(POLL_SECONDS_ON_CLUSTER if self._run.cmd else POLL_SECONDS)
        if str(os.getppid()) != os.environ["VOXAGE_LOCKED_BY"]:  # run.sh was killed
            raise SystemExit(1)
        for attempt in self._running:
            if attempt.poll():
                self._record_jobs(attempt.step)
        self._display.update([attempt.follower for attempt in self._running])
        for attempt in list(self._running):
            if attempt.is_done:
                self._finish(attempt)
            elif failure := attempt.failure():
                attempt.cancel()
                self._running.remove(attempt)
                self._failures.append(self._title + failure)
                if self._run.cmd and self._running:
                    self._display.say(f"{self._title}{attempt.step.name} failed; the others go on")

    def _finish(self, attempt: Attempt) -> None:
        self._running.remove(attempt)
        step, seconds = attempt.step, time.monotonic() - attempt.began
        step.finish(self._stage, seconds, attempt.peak_mb)
        self._record_jobs(step)
        ledger.write_timings(step.work)
        self._display.say(f"{self._title}{step.name} took {duration(seconds)}")
