"""What `voxage predict` is given: files, folders and tables of recordings."""

import os
import unicodedata
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from pyfeat.audio import Clip
from pyfeat.errors import UserError, WrongCall, some
from pyfeat.listing.clips import Parts, clips_of
from pyfeat.listing.columns import Column, Sheet, column_key
from pyfeat.listing.folders import AUDIO_SUFFIXES, paths_as_given, walk
from pyfeat.listing.roles import CHANNEL, END, PATH, START, TEXTGRID, TIER, Roles
from pyfeat.listing.sheets import SUFFIXES, UNREAD_SUFFIXES, read_sheets
from pyfeat.schema import did_you_mean


class Entry(NamedTuple):
    clip: Clip
    cells: dict[str, str]  # its row of a table; `path` is as the table has it
    group: str = ""  # its cell in the column to pool by


def entries_of(name: str, by: str | None, reserved: Collection[str], parts: Parts) -> list[Entry]:
    if name.lower().endswith((*SUFFIXES, *UNREAD_SUFFIXES)) and not os.path.isdir(name):
        return _of_table(Path(name), by, reserved, parts)
    if by is not None:
        raise WrongCall(f"--by {by} pools the rows of a table, and {name} is none")
    paths = sorted(walk(name, AUDIO_SUFFIXES)) if os.path.isdir(name) else [name]
    if not paths:
        raise UserError(f"{name} holds no audio files")
    clips, _ = clips_of(paths, lambda _: None, parts)
    return [Entry(clip, {"path": clip.source}) for clip in clips]


def kept_name(column: str, reserved: Collection[str]) -> str:
    """A column that is named like an answer, such as the true `age`, becomes `input_age`."""
    return f"input_{column_key(column)}" if column_key(column) in reserved else column


def _of_table(path: Path, by: str | None, reserved: Collection[str], parts: Parts) -> list[Entry]:
    sheet, audio = _recordings(path)
    columns = {column_key(column.name): column for column in sheet.columns}
    spelled, kept = {column.name for column in sheet.columns}, {}
    for key, column in columns.items():
        name = column.name if key == PATH else kept_name(column.name, reserved)
        while name != column.name and (name in spelled or name in kept):
            name = f"input_{name}"
        kept[name] = column.cells
    kept = {PATH: audio.cells} | {k: cells for k, cells in kept.items() if column_key(k) != PATH}
    # Other names, such as start_time, may be the user's own notes, and are only passed on.
    names = [CHANNEL, TIER, TEXTGRID, *[START, END] * ({START, END} <= columns.keys())]
    folder = os.path.dirname(path)
    paths = paths_as_given(audio, [folder, "", os.path.join(folder, "clips")])
    clips, _ = clips_of(paths, {name: columns.get(name) for name in names}.get, parts)
    groups = [""] * len(paths) if by is None else _groups(sheet, columns, by)
    rows = (dict(zip(kept, cells, strict=True)) for cells in zip(*kept.values(), strict=True))
    return list(map(Entry, clips, rows, groups))


def _recordings(path: Path) -> tuple[Sheet, Column]:
    if not (sheets := read_sheets(path, PATH, Roles())):
        raise UserError(f"{path} has no column of recordings; name it path in a header row")
    if sheets[1:]:
        raise UserError(f"{some(each.source for each in sheets)} each list recordings; keep one")
    audio = Roles().find(PATH, sheets[0], "name that one path")
    assert audio
    return sheets[0], audio


def _groups(sheet: Sheet, columns: dict[str, Column], by: str) -> list[str]:
    if not (column := columns.get(column_key(by))):
        hint = did_you_mean(by, set(columns)) or f"; it has {', '.join(columns)}"
        raise UserError(f"{sheet.source} has no column {by}{hint}")
    groups = [unicodedata.normalize("NFC", cell.strip()) for cell in column.cells]
    if "" in groups:
        raise column.fault(groups.index(""), f"the row has no {column.name} to pool by")
    return groups
