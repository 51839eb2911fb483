"""The tokens, numbers and arrays that Kaldi's binary model files are made of."""

import math
import os
import struct
from functools import cache
from pathlib import Path
from typing import BinaryIO

import numpy as np

from pyfeat.errors import UserError

_BINARY_MARK = b"\0B"
_PRECISIONS: dict[str, np.dtype] = {"F": np.dtype("<f4"), "D": np.dtype("<f8")}
_LONGEST_TOKEN = 32


@cache
def _lower_triangle(size: int) -> tuple[np.ndarray, ...]:
    return np.tril_indices(size)


class Reader:
    def __init__(self, file: BinaryIO, path: Path) -> None:
        self._file, self._path = file, path
        self._size = os.fstat(file.fileno()).st_size
        if file.read(2) != _BINARY_MARK:
            raise UserError(
                f"{path} is not a binary Kaldi model; convert a text one with Kaldi's "
                "gmm-global-copy, fgmm-global-copy or ivector-extractor-copy"
            )

    def fault(self, reason: str) -> UserError:
        return UserError(f"{self._path} cannot be used: {reason}")

    def require_bytes(self, count: int) -> None:
        if not 0 <= count <= self._size - self._file.tell():
            raise self.fault("it is cut short or damaged")

    def _read(self, count: int) -> bytes:
        self.require_bytes(count)
        return self._file.read(count)

    def token(self, *expected: str) -> str:
        text = b""
        while (byte := self._read(1)) != b" " and len(text) < _LONGEST_TOKEN:
            text += byte
        found = text.decode("latin-1")
        if found not in expected:
            raise self.fault(f"expected {' or '.join(expected)}, found {found!a}")
        return found

    def count(self) -> int:
        width, value = struct.unpack("<bi", self._read(5))
        if width != 4 or value < 0:
            raise self.fault("a size in it is damaged")
        return int(value)

    def number(self) -> float:
        dtype = _PRECISIONS["D" if self._read(1) == b"\x08" else "F"]
        return float(self._values(dtype, 1, np.float64)[0])

    def _values(self, dtype: np.dtype, count: int, result: type = np.float32) -> np.ndarray:
        values = np.frombuffer(self._read(count * dtype.itemsize), dtype)
        if count and not np.abs(values).max() <= np.finfo(np.float32).max:
            raise self.fault("it holds numbers that are not finite")
        return values.astype(result)

    def array(self, kind: str, shape: tuple[int, ...] | None = None) -> np.ndarray:
        """A vector (`kind` V), a matrix (M) or a symmetric matrix (P), in float32."""
        dtype = _PRECISIONS[self.token(f"F{kind}", f"D{kind}")[0]]
        rows = self.count()
        found = (rows,) if kind == "V" else (rows, self.count() if kind == "M" else rows)
        if shape not in (None, found):
            raise self.fault(f"a part of it has the size {found} instead of {shape}")
        if kind != "P":
            return self._values(dtype, math.prod(found)).reshape(found)
        packed = self._values(dtype, rows * (rows + 1) // 2)
        matrix = np.empty(found, np.float32)
        matrix[_lower_triangle(rows)] = matrix.T[_lower_triangle(rows)] = packed
        return matrix


class Writer:
    def __init__(self, file: BinaryIO, precision: str) -> None:
        self._file, self._precision = file, precision
        file.write(_BINARY_MARK)

    def token(self, token: str) -> None:
        self._file.write(f"{token} ".encode())

    def count(self, value: int) -> None:
        self._file.write(struct.pack("<bi", 4, value))

    def number(self, value: float) -> None:
        self._file.write(struct.pack("<bd", 8, value))

    def array(self, kind: str, array: np.ndarray) -> None:
        if not np.isfinite(array).all():
            raise UserError("training gave numbers that are not finite; try a smaller model")
        self.token(self._precision + kind)
        for size in array.shape[: 2 if kind == "M" else 1]:
            self.count(size)
        values = array[_lower_triangle(len(array))] if kind == "P" else array
        self._file.write(np.ascontiguousarray(values, _PRECISIONS[self._precision]).ravel().data)
