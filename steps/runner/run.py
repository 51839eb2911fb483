"""What one invocation of run.sh asked for, shared by its steps through the work folder."""

import json
import os
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

LAST_STAGE = 9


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

    def save(self, work: Path) -> None:
        write_whole(state_folder(work) / "run.json", json.dumps(asdict(self)))

    @classmethod
    def load(cls, work: Path) -> "Run":
        return cls(**read_json(state_folder(work) / "run.json"))
