"""A job on this machine, with its log and its share of the cores."""

import os
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

_RSS_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024


@dataclass
class Job:
    command: Sequence[str]
    log: Path
    threads: int
    process: "subprocess.Popen[bytes] | None" = None
    status: int | None = None
    peak_mb: float = 0
    loss: str = ""  # what is known of it, if a cluster gave no status

    @property
    def pid(self) -> int | None:
        return self.process.pid if self.process and self.status is None else None

    def start(self, lock: int) -> None:
        # pyfeat runs its own threads, each on a single-threaded BLAS; torch uses OpenMP's.
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONUTF8": "1"}
        environment |= dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS"), str(self.threads))
        environment["NVIDIA_TF32_OVERRIDE"] = "0"  # cuDNN would round float32 to 10 bits
        self._write(f"# {shlex.join(self.command)}\n# Started at {time.ctime()} on {os.uname()[1]}")
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=environment,
                pass_fds=[lock],
            )

    def poll(self, block: bool = False) -> None:
        if not self.process or self.status is not None:
            return
        pid, status, usage = os.wait4(self.process.pid, 0 if block else os.WNOHANG)
        if pid:
            self.status = self.process.returncode = os.waitstatus_to_exitcode(status)
            self.peak_mb = usage.ru_maxrss * _RSS_UNIT_BYTES / 1e6
            self._write(f"# Ended (code {self.status}) at {time.ctime()}")

    def cancel(self) -> None:
        if self.process and self.status is None:
            os.kill(self.process.pid, signal.SIGKILL)
            self.poll(block=True)

    def _write(self, text: str) -> None:
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with self.log.open("a", encoding="utf-8") as log:
            print(text, file=log)
