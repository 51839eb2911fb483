"""The files under a corpus's folder, and which of them a table's cell names."""

import math
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from pyfeat.errors import some
from pyfeat.listing.columns import Column
from pyfeat.listing.sheets import SUFFIXES, UNREAD_SUFFIXES

# Some of these cannot be decoded; an error says so, where skipping them would hide it.
AUDIO_SUFFIXES = (
    *(".wav", ".flac", ".mp3", ".ogg", ".opus", ".sph", ".aif", ".aiff", ".au", ".caf"),
    *(".w64", ".rf64", ".oga", ".aifc", ".m4a", ".mp4", ".aac", ".wma", ".webm", ".amr", ".3gp"),
)
_ELSEWHERE = re.compile(r"([a-z]:)?/", re.IGNORECASE)


def walk(
    folder: str, suffixes: tuple[str, ...], levels: float = math.inf, above: tuple[str, ...] = ()
) -> Iterator[str]:
    """Links are followed, but not in a circle. Hidden files and Excel's locks are passed over."""
    if (real := os.path.realpath(folder)) in above or len(above) >= levels:
        return
    for entry in list(os.scandir(folder)):
        if entry.name.startswith((".", "~$")):
            continue
        if entry.is_dir():
            yield from walk(entry.path, suffixes, levels, (*above, real))
        elif entry.name.lower().endswith(suffixes):
            yield entry.path


def folded(text: str) -> str:
    """As the disks of Windows and macOS compare names."""
    return unicodedata.normalize("NFC", text).casefold()


def paths_as_given(column: Column, folders: Sequence[str]) -> list[str]:
    """Relative paths start at the first of these folders that has any of them."""
    cells = [os.path.expanduser(cell.strip()) for cell in column.cells]
    relative = dict.fromkeys(cell for cell in cells if not os.path.isabs(cell))
    holding = (f for f in folders if any(os.path.isfile(os.path.join(f, c)) for c in relative))
    root = next(holding, folders[0])
    return [cell and os.path.join(root, cell) for cell in cells]


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._audio: list[str] | None = None

    def audio(self) -> list[str]:
        if self._audio is None:
            self._audio = sorted(walk(str(self.root), AUDIO_SUFFIXES))
        return self._audio

    def tables(self, levels: float = math.inf) -> list[str]:
        """Not those of a run, if this is its work folder too."""
        own = f"{self.root / 'exp'}{os.sep}" if (self.root / "work.json").exists() else "\0"
        found = walk(str(self.root), (*SUFFIXES, *UNREAD_SUFFIXES), levels)
        return sorted(path for path in found if not path.startswith(own))

    def inside(self, path: str) -> str:
        return path.removeprefix(f"{self.root}{os.sep}")

    def listings(self) -> list[str]:
        """What to watch for new tables and recordings, as the runner's `file_state` reads it."""
        kinds = {"*": SUFFIXES} | ({} if self._audio is None else {"**/*": AUDIO_SUFFIXES})
        return [f"{self.root}/./{depth}{','.join(suffixes)}" for depth, suffixes in kinds.items()]

    def locate(self, column: Column, table_folder: str, speakers: Sequence[str]) -> list[str]:
        """Each cell's file, also if it lacks a suffix or folders, or is from another computer."""
        paths = paths_as_given(column, [table_folder, str(self.root), os.getcwd()])
        lost = [row for row, path in enumerate(paths) if path and not os.path.isfile(path)]
        if not lost:
            return paths
        # Where the others lie as the table says, a file of the same name elsewhere is another one.
        is_moved = len(lost) == sum(map(bool, paths))
        cells = column.cells if is_moved else paths
        tails = [folded(cells[row].strip().replace("\\", "/")) for row in lost]
        if is_moved and all(map(_ELSEWHERE.match, tails)):
            tails = list(map(_plain, tails))
            shared = os.path.commonpath(list(map(os.path.dirname, tails)))
            tails = [tail.removeprefix(shared) for tail in tails]
        by_tail = self._by_tail({tail.count("/") + 1 for tail in map(_plain, tails)})
        for row, tail in zip(lost, tails, strict=True):
            if len(found := by_tail.get(_plain(tail), [])) > 1:
                own = f"/{folded(speakers[row])}/"
                found = [path for path in found if own in f"/{folded(self.inside(path))}"] or found
            if len(found) > 1:
                names = some(map(self.inside, found))
                raise column.fault(row, f"it may be {names}; give its folder and suffix")
            paths[row] = found[0] if found else paths[row]
        return paths

    def _by_tail(self, depths: set[int]) -> dict[str, list[str]]:
        """The files by their last few names, with and without a suffix."""
        by_tail = defaultdict(list)
        for path in self.audio():
            parts = folded(path).split("/")
            for tail in {"/".join(parts[-depth:]) for depth in depths if depth <= len(parts)}:
                by_tail[tail].append(path)
                by_tail[os.path.splitext(tail)[0]].append(path)
        return by_tail


def _plain(tail: str) -> str:
    return os.path.normpath(tail).lstrip("/")
