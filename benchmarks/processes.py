"""Wall time and peak memory of a command, with all the processes that it starts."""

import contextlib
import json
import os
import shlex
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import psutil

from pyfeat.files import write_text

FIRST_SAMPLE_SECONDS, SAMPLE_SECONDS = 0.02, 0.1
# These hold OpenBLAS to older kernels. The peer's script unsets them, so no command gets them.
BLAS_OVERRIDES = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mb: float


def measure(command: Sequence[object], log: Path, variables: Mapping[str, str] = {}) -> Cost:
    words = list(map(str, command))
    environment = {k: v for k, v in os.environ.items() if k not in BLAS_OVERRIDES} | dict(variables)
    log.parent.mkdir(parents=True, exist_ok=True)
    began, peaks, ended = time.monotonic(), [0], threading.Event()

    def sample() -> None:
        while not ended.wait(min(SAMPLE_SECONDS, FIRST_SAMPLE_SECONDS * len(peaks))):
            with contextlib.suppress(psutil.NoSuchProcess):
                peaks.append(_resident_bytes(psutil.Process(process.pid)))

    with log.open("w") as output:
        process = subprocess.Popen(words, env=environment, stdout=output, stderr=subprocess.STDOUT)
        threading.Thread(target=sample, daemon=True).start()
        status, seconds = process.wait(), time.monotonic() - began
        ended.set()
    if status:
        sys.exit(f"error: {shlex.join(words)} failed; see {log}")
    return Cost(seconds, max(peaks) / 1e6)


def median(costs: Iterable[Cost]) -> Cost:
    ranked = sorted(costs, key=lambda cost: cost.seconds)
    return ranked[len(ranked) // 2]


def _resident_bytes(root: psutil.Process) -> int:
    total = 0
    for process in (root, *root.children(recursive=True)):
        with contextlib.suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total


def once(folder: Path, run: Callable[[], Cost]) -> Cost:
    """A cost that is recorded in `folder` is kept. What a killed run left there is cleared."""
    record = folder / "cost.json"
    if not record.exists():
        print(f"running {folder.name}", file=sys.stderr, flush=True)
        shutil.rmtree(folder, ignore_errors=True)
        write_text(record, json.dumps(asdict(run())))
    return Cost(**json.loads(record.read_bytes()))
