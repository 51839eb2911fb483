"""Streams as ark/scp pairs. The only module that calls kaldiio.

kaldiio runs commands named in scp files and unpickles what it finds in archives, so it is given
open files only, and only its reader of plain matrices is used.
"""

import os
import re
import struct
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
from kaldiio import matio

from pyfeat.corpus.tables import read_table, write_table
from pyfeat.errors import UserError
from pyfeat.files import atomic_write

MAX_KEY_BYTES = 1024


class Stream(Mapping[str, np.ndarray]):
    """The float32 matrices or vectors of scp files, each read when it is asked for."""

    def __init__(self, *scps: Path, only: Container[str] | None = None) -> None:
        places = (item for scp in scps for item in read_table(scp, _place).items())
        self._places = {key: place for key, place in places if only is None or key in only}

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __contains__(self, key: object) -> bool:
        return key in self._places

    def __getitem__(self, key: str) -> np.ndarray:
        ark, offset = self._places[key]
        with open(ark, "rb") as file:
            file.seek(offset)
            return _read_array(file, key)

    @classmethod
    def of_users(cls, paths: Iterable[Path]) -> "Stream":
        """From archives, or scp files whose relative paths start at or above their folder."""
        stream = cls()
        for path in paths:
            places = _index(path) if path.suffix == ".ark" else read_table(path, _place)
            roots = [*path.parents, Path.cwd()]
            arks = {ark: [root / ark for root in roots] for ark, _ in places.values()}
            found = {ark: str(next(filter(Path.is_file, each), ark)) for ark, each in arks.items()}
            stream._places |= {key: (found[ark], offset) for key, (ark, offset) in places.items()}
        return stream

    @property
    def archives(self) -> list[str]:
        return sorted({ark for ark, _ in self._places.values()})


def _index(ark: Path) -> dict[str, tuple[str, int]]:
    places = {}
    with ark.open("rb") as file:
        while head := file.read(MAX_KEY_BYTES):
            if not head.strip():
                continue
            key = re.match(rb"\s*(\S+) ?", head)
            assert key
            name = key[1].decode(errors="replace")
            places[name] = str(ark), file.seek(key.end() - len(head), os.SEEK_CUR)
            _read_array(file, name)
    return places


def _read_array(file: BinaryIO, key: str) -> np.ndarray:
    offset, is_binary = file.tell(), file.read(2) == b"\0B"
    file.seek(offset)
    try:
        if not is_binary:
            return _read_text(file)
        array, size = matio.read_matrix_or_vector(file, return_size=True)
        if array.ndim == 1 and file.tell() - offset < size:
            raise ValueError("cut short")
    except (AssertionError, ValueError, struct.error, MemoryError, OverflowError):
        raise UserError(
            f"{file.name}: no whole matrix or vector for {key} at byte {offset}; the archive is "
            "cut short or damaged, or its scp file is of another one"
        ) from None
    return np.array(array, np.float32, order="C")


def _read_text(file: BinaryIO) -> np.ndarray:
    """kaldiio guesses the type from the first number, and so fails on [ 0 0.5 ]."""
    lines = [file.readline().lstrip()]
    if not lines[0].startswith(b"["):
        raise ValueError
    while lines[-1] and b"]" not in lines[-1]:
        lines.append(file.readline())
    if not lines[-1]:
        raise ValueError
    rows = [words for line in lines if (words := line.strip(b"[] \r\n").split())]
    return np.array(rows[0] if len(lines) == len(rows) == 1 else rows, np.float32)


def _place(text: str) -> tuple[str, int]:
    if not (match := re.fullmatch(r"(.+):(\d{1,18})", text)):
        raise ValueError("expected ARCHIVE:OFFSET; commands and ranges are not read")
    return match[1], int(match[2])


class StreamWriter:
    def __init__(self, file: BinaryIO, ark: Path) -> None:
        self._file, self._ark = file, ark.absolute()
        self.places: dict[str, str] = {}

    def add(self, key: str, array: np.ndarray) -> None:
        self._file.write(f"{key} ".encode())
        self.places[key] = f"{self._ark}:{self._file.tell()}"
        matio.write_array(self._file, np.asarray(array, np.float32))


@contextmanager
def write_stream(scp: Path) -> Iterator[StreamWriter]:
    """Write an archive beside `scp`. The scp file appears last."""
    ark = scp.with_suffix(".ark")
    with atomic_write(ark) as file:
        writer = StreamWriter(file, ark)
        yield writer
    write_table(scp, writer.places)
