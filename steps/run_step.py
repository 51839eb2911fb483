"""Usage: run_step.py WORK STAGE SCRIPT. Runs a line of run.sh, unless its output is up to date."""

import os
import signal
import sys
import time
from pathlib import Path

from runner import ledger, lock
from runner.display import Display, duration
from runner.launcher import Job, wait_for
from runner.run import Refusal, Run
from runner.step import Step, steps_of

LOG_LINES_SHOWN = 15


def run_line(work: Path, stage: int, script: str, run: Run) -> None:
    if stage > run.stop_stage:
        return
    jobs_lock = lock.lock_jobs(work)
    if run.stage is not None and stage >= run.stage:
        ledger.begin_redo(work, run.stage)
    for step in steps_of(work, script, stage):
        reason = step.why_stale()
        if not reason:
            print(f"stage {stage}: {step.name} is up to date")
        elif run.stage is not None and stage < run.stage:
            raise Refusal(
                f"--stage {run.stage} builds on stage {stage} ({step.name}), but {reason}.\n"
                f"Run: {run.program} --stage {stage}"
            )
        else:
            run_jobs(step, stage, run, jobs_lock)
            ledger.write_timings(work)


def run_jobs(step: Step, stage: int, run: Run, jobs_lock: int) -> None:
    began = time.monotonic()
    count = run.nj if step.declared.get("array") else 1
    threads = run.nj // count
    if kept := step.back_up_edits():
        print(f"note: {kept}")
    resumed = step.begin(stage)
    common = [sys.executable, *map(str, (step.script, step.work, step.scratch, threads, count))]
    jobs = [Job([*common, str(job), step.system], step.log(job)) for job in range(1, count + 1)]
    for job in [] if resumed else jobs:
        job.log.unlink(missing_ok=True)
    title = f"stage {stage}: {step.name}"
    display = Display(title + " (resuming)" * resumed, [job.log for job in jobs])

    def meanwhile() -> None:
        if str(os.getppid()) != os.environ["VOXAGE_LOCKED_BY"]:  # run.sh was killed
            raise SystemExit(1)
        display.update()

    try:
        lock.record_jobs(step.work, [job.start(threads, jobs_lock) for job in jobs])
        failed = wait_for(jobs, meanwhile)
    finally:
        for job in jobs:
            job.cancel()
        display.close()
    if failed:
        raise Refusal(f"{title} failed{cause(failed)}\nTo resume: {run.command}")
    seconds = time.monotonic() - began
    step.finish(stage, seconds, sum(job.peak_mb for job in jobs))
    display.say(f"{title} took {duration(seconds)}")


def cause(job: Job) -> str:
    lines = job.log.read_text(encoding="utf-8", errors="replace").splitlines()
    lines = [line for line in lines if not line.startswith(("# ", "progress: ", "note: "))]
    killed = job.status == -signal.SIGKILL
    if not killed and lines and lines[-1].startswith("error: "):
        return f": {lines[-1].removeprefix('error: ')}\nIts log: {job.log}"
    how = ": it was killed, probably for lack of memory" if killed else f" with status {job.status}"
    return "\n  ".join([f"{how}. The end of {job.log}:", *lines[-LOG_LINES_SHOWN:]])


def main() -> int:
    work, stage, script = Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
    run = Run.load(work)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        run_line(work, stage, script, run)
    except (Refusal, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(f"Interrupted. To resume: {run.command}", file=sys.stderr)
        return 128 + signal.SIGINT
    return 0


if __name__ == "__main__":
    sys.exit(main())
