"""One run at a time in a work folder.

run.sh's own process holds `.lock`, so that lock dies with it. Its steps and their jobs hold
`jobs.lock`, by which a restart knows that some are left over, and when they are gone. Tasks on a
cluster's nodes share `tasks.lock` likewise.
"""

import contextlib
import fcntl
import json
import os
import signal
import socket
import time
from collections.abc import Sequence
from pathlib import Path

from runner.files import read_json, write_whole
from runner.run import Refusal, state_folder

SECONDS_FOR_EXIT = 1  # a run killed a moment ago may not be gone yet
SECONDS_FOR_LEFTOVERS = 30


def lock_work(work: Path) -> int:
    descriptor = os.open(work / ".lock", os.O_RDWR | os.O_CREAT, 0o666)
    if not _acquire(descriptor, SECONDS_FOR_EXIT):
        holder = os.read(descriptor, 200).decode()
        raise Refusal(f"{work} is in use by another run ({holder}); wait, or use another --work")
    os.ftruncate(descriptor, 0)
    os.write(descriptor, f"process {os.getpid()} on {socket.gethostname()}".encode())
    return descriptor


def lock_jobs(work: Path) -> int:
    """Take the jobs' lock, first cancelling any that a killed run left behind."""
    state_folder(work).mkdir(parents=True, exist_ok=True)
    descriptor = os.open(state_folder(work) / "jobs.lock", os.O_RDWR | os.O_CREAT, 0o666)
    if _acquire(descriptor, SECONDS_FOR_EXIT):
        return descriptor
    left = read_json(state_folder(work) / "jobs.json")
    if left and left["host"] == socket.gethostname():
        for pid in left["pids"]:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.kill(pid, signal.SIGKILL if pid > 0 else signal.SIGTERM)  # a launcher cancels
    if not _acquire(descriptor, SECONDS_FOR_LEFTOVERS):
        raise Refusal(f"jobs of an earlier run still write to {work} ({left}); end them first")
    return descriptor


def tasks_file(work: Path) -> Path:
    return state_folder(work) / "tasks.lock"


def await_tasks(work: Path) -> None:
    """They end by themselves once their orders are withdrawn."""
    with tasks_file(work).open("a+") as file:
        if not _acquire(file.fileno(), SECONDS_FOR_LEFTOVERS):
            raise Refusal(
                f"an earlier run's jobs on the cluster still write to {work}; cancel them"
            )


def record_jobs(work: Path, pids: Sequence[int]) -> None:
    record = {"host": socket.gethostname(), "pids": pids}
    write_whole(state_folder(work) / "jobs.json", json.dumps(record))


def _acquire(descriptor: int, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.05)
        else:
            return True
