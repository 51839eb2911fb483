"""Follows jobs' logs, and shows their notes and progress."""

import re
import shutil
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

SECONDS_BETWEEN_PLAIN_LINES = 30
_PROGRESS = re.compile(r"progress: (\d+)/(\d+) (.*)")
_CLEAR_LINE = "\r\033[K"


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


class Follower:
    """What one step's logs have said since it started."""

    def __init__(self, title: str, logs: Sequence[Path]) -> None:
        self.title = self.status = title
        self._read_to = {log: log.stat().st_size if log.exists() else 0 for log in logs}
        self._counts: dict[Path, tuple[int, int, int]] = {}  # first seen, done, total
        self._label, self._began = "", time.monotonic()
        self._said: set[str] = set()  # a job that is started again repeats its notes

    def new_notes(self) -> Iterator[str]:
        """Reading them also brings `status` up to date."""
        for log, position in self._read_to.items():
            if not log.exists():  # its job is yet to start
                continue
            with log.open("rb") as file:
                file.seek(position)
                whole_lines, newline, _ = file.read().rpartition(b"\n")
            self._read_to[log] += len(whole_lines + newline)
            for line in whole_lines.decode(errors="replace").splitlines():
                if line.startswith("show: "):
                    yield line.removeprefix("show: ")
                elif line.startswith("note: ") and line not in self._said:
                    self._said.add(line)
                    yield line
                elif match := _PROGRESS.fullmatch(line):
                    self._advance(log, int(match[1]), int(match[2]), match[3])

    def _advance(self, log: Path, done: int, total: int, label: str) -> None:
        now = time.monotonic()
        if label != self._label:
            self._label, self._counts, self._began = label, {}, now
        self._counts[log] = self._counts.get(log, (done,))[0], done, total
        first, done, total = map(sum, zip(*self._counts.values(), strict=True))
        self.status = f"{self.title}: {done}/{total} {label}"
        if first < done < total:
            left = (now - self._began) * (total - done) / (done - first)
            self.status += f", {duration(left)} left"


class Display:
    """One line that is redrawn on a terminal; elsewhere, a plain line now and then."""

    def __init__(self, prefix: str) -> None:
        self._prefix, self._is_terminal = prefix, sys.stdout.isatty()
        self._shown, self._printed = "", time.monotonic()

    def announce(self, follower: Follower) -> None:
        if not self._is_terminal:
            self.say(self._prefix + follower.title)

    def update(self, followers: Sequence[Follower]) -> None:
        for follower in followers:
            for note in follower.new_notes():
                self.say(f"  {note}")
        line = self._prefix + "; ".join(follower.status for follower in followers)
        if self._is_terminal:
            self._draw(line)
        elif time.monotonic() - self._printed >= SECONDS_BETWEEN_PLAIN_LINES:
            self.say(line)

    def say(self, text: str) -> None:
        self.close()
        self._printed = time.monotonic()
        print(text, flush=True)

    def close(self) -> None:
        self._draw("")

    def _draw(self, text: str) -> None:
        if text != self._shown:
            self._shown = text
            print(_CLEAR_LINE + text[: shutil.get_terminal_size().columns - 1], end="", flush=True)
