"""The cells of an xlsx workbook as text, as its owner sees them."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time
from pathlib import Path
from typing import Any

import openpyxl

from pyfeat.errors import UserError


def unpacked_bytes(path: Path) -> int:
    with _reading(path), zipfile.ZipFile(path) as archive:
        return sum(member.file_size for member in archive.infolist())


def worksheets(path: Path) -> Iterator[tuple[str, Iterator[list[str]]]]:
    """The title and the rows of each sheet that is not hidden. A formula gives its last value."""
    with _reading(path):
        book = openpyxl.load_workbook(path, read_only=True, data_only=True)
    with closing(book):
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                yield sheet.title, _rows(path, sheet)


def _rows(path: Path, sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs write wrong ones
    with _reading(path):
        for row in sheet.iter_rows():
            cells = [_text(cell) for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            yield cells


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        return value.date().isoformat()
    if isinstance(value, time) and "s" not in cell.number_format:  # 1:15 was typed
        return f"{value.hour}:{value.minute:02}"
    if type(value) not in (int, float):
        return "" if value is None else str(value)
    # Zeros that only the format shows matter: 007 is an id, and 7.10 may be ten months.
    if shape := re.fullmatch(r"0+(?:\.(0+))?", cell.number_format):
        shown = f"{value:0{len(shape[0])}.{len(shape[1] or '')}f}"
        if float(shown) == value:
            return shown
    return f"{value:.15g}"


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and other parts left unread
            yield
    except Exception as error:  # the library's errors have no narrower class in common
        raise UserError(f"{path} is no whole xlsx workbook ({error}); save it again") from None
