"""Follows jobs' logs, and shows their notes and progress."""

import re
import shutil
import sys
import time
from collections.abc import Sequence
from pathlib import Path

SECONDS_BETWEEN_PLAIN_LINES = 30
_PROGRESS = re.compile(r"progress: (\d+)/(\d+) (.*)")
_CLEAR_LINE = "\r\033[K"


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


class Display:
    """One line that is redrawn on a terminal; elsewhere, a plain line now and then."""

    def __init__(self, title: str, logs: Sequence[Path]) -> None:
        self._title, self._is_terminal = title, sys.stdout.isatty()
        self._read_to = {log: log.stat().st_size if log.exists() else 0 for log in logs}
        self._counts: dict[Path, tuple[int, int, int]] = {}  # first seen, done, total
        self._label, self._shown = "", ""
        self._began = self._printed = time.monotonic()
        self._draw(title) if self._is_terminal else print(title, flush=True)

    def update(self) -> None:
        for log, position in self._read_to.items():
            with log.open("rb") as file:
                file.seek(position)
                whole_lines, newline, _ = file.read().rpartition(b"\n")
            self._read_to[log] += len(whole_lines + newline)
            for line in whole_lines.decode(errors="replace").splitlines():
                self._take(log, line)

    def say(self, text: str) -> None:
        self.close()
        print(text, flush=True)

    def close(self) -> None:
        if self._shown:
            self._draw("")

    def _take(self, log: Path, line: str) -> None:
        if line.startswith("note: "):
            self.say(f"  {line}")
        elif match := _PROGRESS.fullmatch(line):
            done, now = int(match[1]), time.monotonic()
            if match[3] != self._label:
                self._label, self._counts, self._began = match[3], {}, now
            self._counts[log] = self._counts.get(log, (done,))[0], done, int(match[2])
            if self._is_terminal:
                self._draw(self._status(now))
            elif now - self._printed >= SECONDS_BETWEEN_PLAIN_LINES:
                self._printed = now
                self.say(self._status(now))

    def _status(self, now: float) -> str:
        first, done, total = map(sum, zip(*self._counts.values(), strict=True))
        status = f"{self._title}: {done}/{total} {self._label}"
        if first < done < total:
            status += f", {duration((now - self._began) * (total - done) / (done - first))} left"
        return status

    def _draw(self, text: str) -> None:
        self._shown = text
        print(_CLEAR_LINE + text[: shutil.get_terminal_size().columns - 1], end="", flush=True)
