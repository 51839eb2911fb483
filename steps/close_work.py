"""Usage: close_work.py WORK. Ends a run that succeeded, and says what it left."""

import shlex
import sys
from pathlib import Path

from runner import ledger
from runner.run import LAST_STAGE, Run

SCORING_STAGE = 8

if __name__ == "__main__":
    work = Path(sys.argv[1])
    ledger.end_redo(work)
    stop_stage, exp = Run.load(work).stop_stage, work / "exp"
    if stop_stage >= SCORING_STAGE:
        summary = (exp / "summary.txt").read_text(encoding="utf-8")
        print(f"\n{summary}\nAll scores: {exp / 'results.tsv'}")
        print(f"The report: {exp / 'report.html'}")
    if stop_stage == LAST_STAGE and (exp / "model").exists():
        print(f"Try it: voxage predict --model {shlex.quote(str(exp / 'model'))} FILE...")
