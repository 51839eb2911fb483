"""Usage: run_step.py WORK STAGE SCRIPT. Runs a line of run.sh, unless its output is up to date."""

import signal
import sys
from pathlib import Path

from runner import ledger, lock
from runner.run import Refusal, Run
from runner.schedule import Schedule
from runner.step import clear_if_unwanted, steps_of


def run_line(work: Path, stage: int, script: str, run: Run) -> None:
    if stage > run.stop_stage:
        return
    jobs_lock = lock.lock_jobs(work)
    if run.stage is not None and stage >= run.stage:
        ledger.begin_redo(work, run.stage)
    clear_if_unwanted(work, script)
    Schedule(steps_of(work, script, stage), stage, run, jobs_lock).complete()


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
