"""Usage: run_step.py WORK [STAGE SCRIPT]... Runs lines of run.sh that are not up to date."""

import signal
import sys
from collections.abc import Sequence
from itertools import batched
from pathlib import Path

from runner import ledger, lock
from runner.run import ENDING_SIGNALS, Refusal, Run
from runner.schedule import Schedule
from runner.step import clear_if_unwanted, steps_of


def run_lines(work: Path, words: Sequence[str], run: Run) -> None:
    jobs_lock = lock.lock_jobs(work)
    for number, script in batched(words, 2):
        if (stage := int(number)) > run.stop_stage:
            continue
        if run.stage is not None and stage >= run.stage:
            ledger.begin_redo(work, run.stage)
        clear_if_unwanted(work, script)
        Schedule(steps_of(work, script, stage), stage, run, jobs_lock).complete()


def main() -> int:
    work = Path(sys.argv[1])
    run = Run.load(work)
    for each in ENDING_SIGNALS[1:]:
        if signal.getsignal(each) != signal.SIG_IGN:  # as under nohup
            signal.signal(each, signal.default_int_handler)
    try:
        run_lines(work, sys.argv[2:], run)
    except Refusal as refusal:
        print(f"error: {refusal}", file=sys.stderr)
        return 1
    except OSError as error:
        print(f"error: {error.filename or work}: {error.strerror or error}", file=sys.stderr)
        print(f"To resume: {run.command}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(f"Interrupted. To resume: {run.command}", file=sys.stderr)
        return 128 + signal.SIGINT
    return 0


if __name__ == "__main__":
    sys.exit(main())
