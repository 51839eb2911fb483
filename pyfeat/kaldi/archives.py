"""Streams as ark/scp pairs. The only module that calls kaldiio.

kaldiio runs commands named in scp files and unpickles what it finds in archives, so it is given
open files only, and only its reader of plain matrices is used.
"""

import re
import struct
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
from kaldiio import matio

from pyfeat.corpus.tables import read_table, write_table
from pyfeat.errors import UserError
from pyfeat.files import atomic_write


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
            try:
                array, size = matio.read_matrix_or_vector(file, return_size=True)
                if array.ndim == 1 and file.tell() - offset < size:
                    raise ValueError("cut short")
            except (AssertionError, ValueError, struct.error, MemoryError):
                raise UserError(
                    f"{ark}: no whole binary matrix for {key} at byte {offset}; the archive is "
                    "damaged, or in text form (convert it with Kaldi's copy-feats or copy-vector)"
                ) from None
        return np.array(array, np.float32, order="C")


def _place(text: str) -> tuple[str, int]:
    if not (match := re.fullmatch(r"(.+):(\d+)", text)):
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
def write_stream(scp: Path, ark: Path | None = None) -> Iterator[StreamWriter]:
    """Write an archive, by default beside `scp`. The scp file appears last."""
    ark = ark or scp.with_suffix(".ark")
    with atomic_write(ark) as file:
        writer = StreamWriter(file, ark)
        yield writer
    write_table(scp, writer.places)
