"""What `voxage predict` is given: files, folders and tables of recordings."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from pyfeat.corpus.sheets import SUFFIXES, column_key, read_sheet
from pyfeat.errors import UserError, WrongCall

# Some of these cannot be decoded; an error row says so, where skipping them would hide it.
AUDIO_SUFFIXES = (
    *(".wav", ".flac", ".mp3", ".ogg", ".opus", ".sph", ".aif", ".aiff", ".au", ".caf"),
    *(".m4a", ".aac", ".wma", ".webm", ".amr"),
)
WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods")


class Entry(NamedTuple):
    path: str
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
    return [Entry(path, {"path": path}) for path in paths]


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
    for row, recording in zip(sheet.rows, sheet.recordings(), strict=True):
        cells = {name: row[column] for column, name in names.items()}
        if column_key(sheet.path_column) != "path":
            cells[sheet.path_column] = cells["path"]
        if pooled_by and not row[pooled_by].strip():
            raise UserError(f"{path}: {cells['path']} has no {pooled_by}; fill it in to pool by it")
        entries.append(Entry(recording, cells, row[pooled_by].strip() if pooled_by else ""))
    return entries


def _walk(folder: str) -> Iterator[str]:
    for parent, _, names in os.walk(folder):
        for name in names:
            if name.lower().endswith(AUDIO_SUFFIXES) and not name.startswith("."):
                yield os.path.join(parent, name)
