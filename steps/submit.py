"""Usage: submit.py slurm|sge [options] [JOB=1:N] log command... As Kaldi's slurm.pl and queue.pl.

Options: --mem, --time, --num-threads, --gpu, --max-jobs-run, --config, and those that file defines.
"""

import signal
import sys
from pathlib import Path
from types import FrameType

from runner.convention import Call, Config
from runner.queueing import Array
from runner.run import ENDING_SIGNALS, Refusal
from runner.schedulers import SCHEDULERS

CONF = Path(__file__).resolve().parents[1] / "conf"


def stop(number: int, frame: FrameType | None) -> None:
    for each in ENDING_SIGNALS:  # a second one must not interrupt the cancelling
        signal.signal(each, signal.SIG_IGN)
    sys.exit(128 + number)


def main(kind: str = "", *arguments: str) -> int:
    if kind not in SCHEDULERS:
        raise Refusal(__doc__)
    call = Call.parse(arguments)
    config = Config.read(Path(call.options.get("config", CONF / f"{kind}.conf")))
    for each in ENDING_SIGNALS:
        if signal.getsignal(each) != signal.SIG_IGN:
            signal.signal(each, stop)
    failures = Array(kind, call, config).run()
    for task, why in failures.items():
        print(f"task {task}: {why}; see {call.log_of(task)}", file=sys.stderr)
    return int(bool(failures))


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except (Refusal, OSError) as error:
        sys.exit(f"error: {error}")
