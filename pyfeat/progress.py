"""Progress and notes as log lines, which the recipe's runner shows on the terminal."""

import logging
import time

log = logging.getLogger("voxage")

SECONDS_BETWEEN_LINES = 0.5


def note(message: str) -> None:
    """Something that the user should read, although the run goes on."""
    log.warning("note: %s", message)


def show(text: str) -> None:
    """Lines for the terminal, as they are."""
    for line in text.splitlines():
        log.info("show: %s", line)


class Progress:
    def __init__(self, label: str, total: int, done: int = 0) -> None:
        self.label, self.total, self.done = label, total, done
        self._logged_at = -SECONDS_BETWEEN_LINES
        self.advance(0)

    def advance(self, count: int = 1) -> None:
        self.done += count
        now = time.monotonic()
        if self.done >= self.total or now - self._logged_at >= SECONDS_BETWEEN_LINES:
            self._logged_at = now
            log.info("progress: %d/%d %s", self.done, self.total, self.label)
