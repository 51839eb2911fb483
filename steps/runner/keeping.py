"""What a step would overwrite: finished output until new output is whole, and users' edits."""

import json
import shutil
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from runner.files import read_json, remove, write_whole
from runner.run import state_folder


class Shelf:
    """A step's last finished output, which comes back if the user takes a change back.

    The stamp is moved in first and taken out first, so a kill leaves at worst a step to redo.
    """

    def __init__(self, work: Path, key: str, outputs: Sequence[Path]) -> None:
        self._folder = state_folder(work) / "shelved" / key
        self._stamp_file = self._folder / "stamp.json"
        self._places = {path: self._folder / str(index) for index, path in enumerate(outputs)}

    def stamp(self) -> Any:
        return read_json(self._stamp_file)

    def put(self, stamp_file: Path) -> None:
        self.clear()
        self._folder.mkdir(parents=True)
        stamp_file.rename(self._stamp_file)
        for path, place in self._places.items():
            if path.exists():
                shutil.move(path, place)

    def take_back(self, stamp_file: Path) -> None:
        stamp = self.stamp()
        self._stamp_file.unlink()
        for path, place in self._places.items():
            remove(path)
            if place.exists():
                shutil.move(place, path)
        write_whole(stamp_file, json.dumps(stamp))
        self.clear()

    def clear(self) -> None:
        remove(self._stamp_file)
        remove(self._folder)


def record_data(work: Path, digests: Mapping[str, str]) -> None:
    write_whole(state_folder(work) / "data.json", json.dumps(digests))


def back_up_edits(work: Path, digests: Mapping[str, str]) -> str:
    """Copy the data directories if they are not as stage 0 left them, and say where to."""
    written = read_json(state_folder(work) / "data.json") or {}
    edited = [name for name, digest in digests.items() if digest != written.get(name)]
    if not written or not edited:
        return ""
    backups = (work / "data" / ".backup" / str(number) for number in count(1))
    backup = next(folder for folder in backups if not folder.exists())
    shutil.copytree(work / "data", backup, symlinks=True, ignore=shutil.ignore_patterns(".backup"))
    return (
        f"your changes to {', '.join(edited[:3])} are kept in {backup}, as stage 0 writes the data "
        "directories anew; to make them last, make them in the corpus"
    )
