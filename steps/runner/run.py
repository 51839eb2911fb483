"""What one invocation of run.sh asked for, shared by its steps through the work folder."""

import json
import signal
from dataclasses import asdict, dataclass
from pathlib import Path

from runner.files import read_json, write_whole

LAST_STAGE = 9
ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
SECONDS_FOR_NFS = 60  # as long as its clients usually remember that a file is absent
WANTS_SHARDS, SHARDS_FILE = 75, "shards.json"  # a job's exit status, and where it says which


class Refusal(Exception):
    """The run cannot go on, for a reason that the user can mend."""


def state_folder(work: Path) -> Path:
    return work / "exp" / "state"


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
    gpu_jobs: int  # at once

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
