"""What one invocation of run.sh asked for, shared by its steps through the work folder."""

import contextlib
import json
import os
import shutil
import signal
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

LAST_STAGE = 9
ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
SECONDS_FOR_NFS = 60  # as long as its clients usually remember that a file is absent
WANTS_SHARDS, SHARDS_FILE = 75, "shards.json"  # a job's exit status, and where it says which


class Refusal(Exception):
    """The run cannot go on, for a reason that the user can mend."""


def state_folder(work: Path) -> Path:
    return work / "exp" / "state"


def write_whole(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    with partial.open("w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else None


def refresh(folder: Path) -> None:
    """Changing a folder makes an NFS client read it anew."""
    with contextlib.suppress(OSError):
        os.utime(folder)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@dataclass(frozen=True)
class Run:
    stage: int | None
    stop_stage: int
    nj: int
    program: str  # how the user calls the recipe, with --work
    command: str  # the whole command line
    is_nj_given: bool
    cmd: list[str]  # the launcher with its options; empty for this machine
    stage_options: list[list[str]]
    free_mb: int  # on this machine
    setup: str | None
    gpu_jobs: int = 1  # at once

    def launcher(self, stage: int, uses_gpu: bool) -> list[str]:
        """An option of --cmd holds for all stages."""
        words, is_kept = list(self.cmd), True
        for word in [*self.stage_options[stage], *["--gpu", "1"] * uses_gpu] if words else []:
            if word.startswith("-"):
                name = word.partition("=")[0]
                is_kept = name[1:2] != "-" or name not in (k.partition("=")[0] for k in words)
            words += [word] * is_kept
        return words

    def jobs_in_memory(self, megabytes: int) -> int:
        return max(1, self.free_mb // megabytes)

    def save(self, work: Path) -> None:
        write_whole(state_folder(work) / "run.json", json.dumps(asdict(self)))

    @classmethod
    def load(cls, work: Path) -> "Run":
        return cls(**read_json(state_folder(work) / "run.json"))
