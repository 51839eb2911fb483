"""A table of recordings, as people save one from a spreadsheet."""

import csv
import io
import os
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from pyfeat.audio import Clip
from pyfeat.corpus.datadir import parse_span
from pyfeat.errors import UserError
from pyfeat.schema import did_you_mean

SUFFIXES = (".csv", ".tsv", ".txt")
PATH_COLUMNS = ("path", "file", "filename", "file_name", "file_path", "filepath", "audio", "wav")
SEPARATORS = "\t;,|"
MAX_ROWS_ABOVE, HEAD_LENGTH = 20, 100_000


@dataclass(frozen=True)
class Sheet:
    path: Path
    columns: list[str]
    path_column: str
    rows: list[dict[str, str]]

    def column(self, name: str) -> str:
        """As the table spells it."""
        spellings = {column_key(column): column for column in self.columns}
        if column_key(name) not in spellings:
            hint = did_you_mean(name, set(spellings)) or f"; it has {', '.join(self.columns)}"
            raise UserError(f"{self.path} has no column {name}{hint}")
        return spellings[column_key(name)]

    def clips(self) -> list[Clip]:
        """With the columns start and end, in seconds, each row is that part of its recording."""
        if not {"start", "end"} <= set(map(column_key, self.columns)):
            return list(map(Clip, self.recordings()))
        start, end, clips = self.column("start"), self.column("end"), []
        for row, recording in zip(self.rows, self.recordings(), strict=True):
            try:
                span = parse_span(row[start].strip() or "0", row[end].strip() or "-1")
            except ValueError:
                raise UserError(
                    f"{self.path}: {row[start]!r} to {row[end]!r} is no part of a recording in "
                    f"seconds; mend it, or rename the columns {start} and {end}"
                ) from None
            clips.append(Clip(recording, False, *span))
        return clips

    def recordings(self) -> list[str]:
        """Relative paths start at the table's folder or, if none is there, at the current one."""
        cells = [os.path.expanduser(row[self.path_column].strip()) for row in self.rows]
        roots = [os.path.dirname(self.path), "", os.path.join(os.path.dirname(self.path), "clips")]
        relative = [cell for cell in cells if not os.path.isabs(cell)]
        holding = (r for r in roots if any(os.path.isfile(os.path.join(r, c)) for c in relative))
        root = next(holding, roots[0])
        return [cell and os.path.join(root, cell) for cell in cells]


def column_key(name: str) -> str:
    return "_".join(name.lower().split())


def read_sheet(path: Path) -> Sheet:
    """The header is the row that names a column of paths; it also shows the separator."""
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from None
    separator, above = find_header(path, text)
    (_, header), *lines = _lines(path, text, separator)[above:]
    header = [name.strip() for name in header]
    lines = [(number, cells) for number, cells in lines if any(map(str.strip, cells))]
    if not lines:
        raise UserError(f"{path} has a header but no rows")
    for number, cells in lines:
        if any(map(str.strip, cells[len(header) :])):
            raise UserError(
                f"{path}, line {number}: more cells than the header has; "
                f"put quotes around any cell that holds {separator!r}"
            )
    filled = [[*cells, *[""] * len(header)] for _, cells in lines]
    names = {
        place: name or f"column_{place + 1}"
        for place, name in enumerate(header)
        if name or any(cells[place].strip() for cells in filled)
    }
    keys = Counter(map(column_key, names.values()))
    if max(keys.values()) > 1:
        raise UserError(f"{path} has two columns named {keys.most_common(1)[0][0]}; rename one")
    found = [name for name in names.values() if column_key(name) in PATH_COLUMNS]
    found = [name for name in found if column_key(name) == "path"] or found
    if len(found) > 1:
        raise UserError(f"{path}: {' and '.join(found)} may both be the audio; name that one path")
    rows = [{name: cells[place] for place, name in names.items()} for cells in filled]
    return Sheet(path, list(names.values()), found[0], rows)


def _lines(path: Path, text: str, separator: str) -> list[tuple[int, list[str]]]:
    """Each row with its line's number."""
    # Many programs do not quote between tabs, where a sentence may well start with a quote.
    for is_plain in (False, True)[: 1 + (separator == "\t")]:
        file = io.StringIO(text, newline="")
        reader = csv.reader(
            file,
            delimiter=separator,
            quoting=csv.QUOTE_NONE if is_plain else csv.QUOTE_MINIMAL,
            strict=True,
            skipinitialspace=True,
        )
        try:
            lines = [(reader.line_num, cells) for cells in reader]
        except csv.Error as error:
            fault = f"line {reader.line_num}: {error}"
            continue
        if separator != "\t" or not any(
            {"\t", "\n"} <= set(cell) for _, cells in lines for cell in cells
        ):
            return lines
    raise UserError(f"{path}, {fault}; check its quotes")


def find_header(path: Path, text: str) -> tuple[str, int]:
    """Its separator, and the number of rows above it."""
    found = []
    for separator in SEPARATORS:
        head = io.StringIO(text[:HEAD_LENGTH], newline="")
        rows = csv.reader(head, delimiter=separator, skipinitialspace=True)
        for above, cells in enumerate(islice(rows, MAX_ROWS_ABOVE + 1)):
            if any(column_key(cell) in PATH_COLUMNS for cell in cells):
                lacks_path = "path" not in map(column_key, cells)
                found.append((lacks_path, -sum(map(bool, cells)), above, separator))
    if not found:
        raise UserError(f"{path} has no column of recordings; name it path in a header row")
    *_, above, separator = min(found)
    return separator, above
