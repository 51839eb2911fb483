"""Iterations that survive a kill."""

import json
from collections.abc import Callable
from pathlib import Path

from pyfeat.files import write_text
from pyfeat.progress import log
from pyfeat.tsv import write_tsv

JOURNAL = "history.json"


class Checkpoints[State]:
    """The state after the last finished iteration, and one record of figures per iteration."""

    def __init__(
        self, folder: Path, write: Callable[[Path, State], None], read: Callable[[Path], State]
    ) -> None:
        self._folder, self._write, self._read = folder, write, read
        self._journal = folder / JOURNAL
        self.history: list[dict[str, float]] = (
            json.loads(self._journal.read_text()) if self._journal.exists() else []
        )

    @property
    def finished(self) -> int:
        return len(self.history)

    @property
    def latest(self) -> Path:
        return self._folder / f"{self.finished}.checkpoint"

    def resume(self, start: Callable[[], State]) -> State:
        if not self.finished:
            return start()
        log.info("resuming after iteration %d", self.finished)
        return self._read(self.latest)

    def save(self, state: State, **figures: float) -> None:
        previous = self.latest
        self.history.append({"iteration": self.finished + 1, **figures})
        self._write(self.latest, state)
        # The journal names the checkpoint that counts, so the old one goes only after it.
        write_text(self._journal, json.dumps(self.history))
        previous.unlink(missing_ok=True)
        log.info(" ".join(f"{name} {value:.6g}" for name, value in self.history[-1].items()))


def write_history(checkpoints: Path, folder: Path) -> None:
    """Keep the figures of each iteration, if there were any, as `folder`/history.tsv."""
    if (checkpoints / JOURNAL).exists():
        history = json.loads((checkpoints / JOURNAL).read_text())
        write_tsv(folder / "history.tsv", list(history[0]), history)
