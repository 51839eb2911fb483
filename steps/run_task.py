"""Usage: run_task.py ORDER TASK. Runs one job of a step on a cluster's node.

It ends the job if the order is withdrawn, so that no launcher can leave one racing with a rerun.
"""

import contextlib
import fcntl
import json
import os
import signal
import sys
import time
from pathlib import Path

from runner.files import read_json, refresh, write_whole
from runner.launcher import Job
from runner.run import SECONDS_FOR_NFS

POLL_SECONDS, SECONDS_BETWEEN_CHECKS = 0.05, 2


def main(order_file: Path, task: str) -> int:
    deadline = time.monotonic() + SECONDS_FOR_NFS
    while not (order := read_json(order_file)):
        if time.monotonic() > deadline:
            sys.exit(f"error: {order_file} is withdrawn, or this node does not share its folder")
        time.sleep(1)
        refresh(order_file.parent)
    lock = os.open(order["lock"], os.O_RDWR | os.O_CREAT, 0o666)
    with contextlib.suppress(OSError):  # some file systems lock nothing across nodes
        fcntl.flock(lock, fcntl.LOCK_SH)
    os.environ.update(order["environment"])
    os.chdir(order["folder"])
    own = order["tasks"][task]
    job, checked = Job(own["command"], Path(own["log"]), order["threads"]), time.monotonic()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        job.start(lock)
        while job.status is None:
            time.sleep(POLL_SECONDS)
            job.poll()
            if time.monotonic() - checked > SECONDS_BETWEEN_CHECKS:
                checked = time.monotonic()
                order_file.read_bytes()  # opening it asks the file server, where a stat may not
    except (KeyboardInterrupt, FileNotFoundError):
        job.cancel()
        sys.exit("error: it was cancelled, or ran out of time")
    write_whole(Path(own["outcome"]), json.dumps({"status": job.status, "peak_mb": job.peak_mb}))
    return int(job.status not in order["successes"])


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2]))
