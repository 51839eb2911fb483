"""What `voxage predict` is given: files, folders and tables of recordings."""

import os
import unicodedata
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from pyfeat.audio import Clip
from pyfeat.corpus.sheets import SUFFIXES, column_key, read_sheet
from pyfeat.errors import UserError, WrongCall

# Some of these cannot be decoded; an error row says so, where skipping them would hide it.
AUDIO_SUFFIXES = (
    *(".wav", ".flac", ".mp3", ".ogg", ".opus", ".sph", ".aif", ".aiff", ".au", ".caf"),
    *(".w64", ".rf64", ".oga", ".aifc", ".m4a", ".mp4", ".aac", ".wma", ".webm", ".amr", ".3gp"),
)
WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods")


class Entry(NamedTuple):
    clip: Clip
    cells: dict[str, str]  # its row of a table; `path` is as the table has it
    group: str = ""  # its cell in the column to pool by


def entries_of(name: str, by: str | None, reserved: Collection[str]) -> list[Entry]:
    if name.lower().endswith(SUFFIXES) and not os.path.isdir(name):
        return _of_table(Path(name), by, reserved)
    if name.lower().endswith(WORKBOOK_SUFFIXES):
        raise UserError(f"{name} is a workbook; save its sheet as CSV UTF-8")
    if by is not None:
        raise WrongCall(f"--by {by} pools the rows of a table, and {name} is none")
    paths = sorted(_walk(name)) if os.path.isdir(name) else [name]
    if not paths:
        raise UserError(f"{name} holds no audio files")
    return [Entry(Clip(path), {"path": path}) for path in paths]


def kept_name(column: str, reserved: Collection[str]) -> str:
    """A column that is named like an answer, such as the true `age`, becomes `input_age`."""
    return f"input_{column_key(column)}" if column_key(column) in reserved else column


def _of_table(path: Path, by: str | None, reserved: Collection[str]) -> list[Entry]:
    sheet = read_sheet(path)
    names = {sheet.path_column: "path"}
    for column in sheet.columns:
        name = column if column_key(column) == "path" else kept_name(column, reserved)
        while name != column and (name in sheet.columns or name in names.values()):
            name = f"input_{name}"
        names.setdefault(column, name)
    pooled_by = None if by is None else sheet.column(by)
    entries = []
    for row, recording in zip(sheet.rows, sheet.clips(), strict=True):
        cells = {name: row[column] for column, name in names.items()}
        if column_key(sheet.path_column) != "path":
            cells[sheet.path_column] = cells["path"]
        if pooled_by and not row[pooled_by].strip():
            raise UserError(f"{path}: the row of {cells['path']!r} has no {pooled_by} to pool by")
        group = unicodedata.normalize("NFC", row[pooled_by].strip()) if pooled_by else ""
        entries.append(Entry(recording, cells, group))
    return entries


def _walk(folder: str, above: tuple[str, ...] = ()) -> Iterator[str]:
    """Links are followed, but not in a circle."""
    if (real := os.path.realpath(folder)) in above:
        return
    for entry in list(os.scandir(folder)):
        if entry.is_dir():
            yield from _walk(entry.path, (*above, real))
        elif entry.name.lower().endswith(AUDIO_SUFFIXES) and not entry.name.startswith("."):
            yield entry.path
