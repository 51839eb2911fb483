"""A table as people save one: any separator, under any title, as text or in a workbook."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from pyfeat.errors import UserError
from pyfeat.listing.columns import Column, Sheet, column_key
from pyfeat.listing.roles import Roles

type Line = tuple[int, list[str]]  # its number, and its cells

TEXT_SUFFIXES, WORKBOOK_SUFFIXES = (".csv", ".tsv", ".txt"), (".xlsx", ".xlsm")
SUFFIXES = (*TEXT_SUFFIXES, *WORKBOOK_SUFFIXES)
UNREAD_SUFFIXES = (".xls", ".ods", ".numbers")
SEPARATORS, SPACES = "\t;,|", " "
MAX_ROWS_ABOVE, HEAD_LENGTH = 60, 100_000
MAX_BYTES, MAX_ROWS, MAX_CELLS = 1_000_000_000, 5_000_000, 100_000_000


def read_sheets(path: Path, role: str, roles: Roles) -> list[Sheet]:
    """The file's table, or a workbook's sheets, whose header has a column for `role`."""
    if path.suffix.lower() in UNREAD_SUFFIXES:
        raise UserError(f"{path} is a kind of workbook that is not read; save it as xlsx or CSV")
    _require_within(path, path.stat().st_size, MAX_BYTES, "bytes")
    if is_workbook(path):
        return list(_of_workbook(path, role, roles))
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from None
    _require_within(path, max(text.count("\n"), text.count("\r")), MAX_ROWS, "rows")
    if not (header := find_header(text, role, roles)):
        text = _unwrapped(text)
        header = find_header(text, role, roles) or find_header(text, role, roles, SPACES)
    if not header:
        return []
    separator, above = header
    lines = _lines(path, text, separator)[above:]
    if separator == SPACES:
        lines = _words_as_cells(lines)
    return [_sheet(str(path), lines, separator)]


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in WORKBOOK_SUFFIXES


def find_header(
    text: str, role: str, roles: Roles, separators: str = SEPARATORS
) -> tuple[str, int] | None:
    """Its separator, and the number of rows above it."""
    found = []
    for separator in separators:
        rows = (cells for _, cells in _split(text[:HEAD_LENGTH], separator, strict=False))
        if best := _likeliest_header(rows, role, roles):
            found.append((*best, separator))
    if not found:
        return None
    known, *_, above, separator = min(found)
    return None if separator == SPACES and -known < 2 else (separator, above)


def _likeliest_header(
    rows: Iterable[list[str]], role: str, roles: Roles
) -> tuple[int, int, int, int] | None:
    """Figures by which a likelier header sorts first; the last is the number of rows above it."""
    found = []
    for above, cells in enumerate(islice(rows, MAX_ROWS_ABOVE + 1)):
        if ranks := [rank for cell in cells if (rank := roles.rank(role, cell)) is not None]:
            found.append((-roles.count(cells), min(ranks), -sum(map(bool, cells)), above))
    return min(found, default=None)


def _of_workbook(path: Path, role: str, roles: Roles) -> Iterator[Sheet]:
    from pyfeat.listing.workbooks import unpacked_bytes, worksheets  # slow to import

    _require_within(path, unpacked_bytes(path), MAX_BYTES, "bytes, unpacked")
    for title, rows in worksheets(path):
        head = list(islice(rows, MAX_ROWS_ABOVE + 1))
        if best := _likeliest_header(head, role, roles):
            lines = list(enumerate([*head, *rows], 1))[best[-1] :]
            yield _sheet(f"{path}, sheet {title}", lines, "")


def _require_within(source: object, size: int, limit: int, what: str) -> None:
    if size > limit:
        raise UserError(f"{source} is over the limit of {limit:,} {what}; list fewer recordings")


def _split(text: str, separator: str, strict: bool, is_plain: bool = False) -> Iterator[Line]:
    file = io.StringIO(text, newline="")
    if separator == SPACES:
        yield from enumerate(map(str.split, file), 1)
        return
    rows = csv.reader(
        file,
        delimiter=separator,
        quoting=csv.QUOTE_NONE if is_plain else csv.QUOTE_MINIMAL,
        strict=strict,
        skipinitialspace=True,
    )
    try:
        yield from ((rows.line_num, cells) for cells in rows)
    except csv.Error as error:
        if strict:
            raise ValueError(f"line {rows.line_num}: {error}") from None


def _lines(path: Path, text: str, separator: str) -> list[Line]:
    # Many programs do not quote between tabs, where a sentence may well start with a quote.
    for is_plain in (False, True)[: 1 + (separator == "\t")]:
        try:
            lines = list(_split(text, separator, True, is_plain))
        except ValueError as error:
            fault = error.args[0]
            continue
        if separator != "\t" or not any(
            "\t" in cell and "\n" in cell for _, cells in lines for cell in cells
        ):
            return lines
    raise UserError(f"{path}, {fault}; check its quotes")


def _unwrapped(text: str) -> str:
    """A spreadsheet that missed the separator saves each whole line as one quoted cell."""
    lines = (line.strip() for line in io.StringIO(text, newline=""))
    return "\n".join(
        line[1:-1].replace('""', '"')
        if line[:1] == line[-1:] == '"' and '"' not in line[1:-1].replace('""', "")
        else line
        for line in lines
    )


def _words_as_cells(lines: list[Line]) -> list[Line]:
    """The last column takes the rest of the line, and `;` or `#` starts a comment."""
    (_, header), *rows = lines
    last = len(header) - 1
    kept = [lines[0], *(row for row in rows if not "".join(row[1][:1]).startswith((";", "#")))]
    cells = ((number, [word.strip('"') for word in words]) for number, words in kept)
    return [(number, [*words[:last], " ".join(words[last:])]) for number, words in cells]


def _sheet(source: str, lines: list[Line], separator: str) -> Sheet:
    (_, top), *lines = lines
    # Tables that were pasted together repeat their header, and some have rules of dashes.
    lines = [line for line in lines if "".join(line[1]).strip(" \t\xa0-=:") and line[1] != top]
    if not lines:
        raise UserError(f"{source} has a header but no rows")
    width = max(len(cells) for _, cells in lines)
    _require_within(source, len(lines) * max(width, len(top)), MAX_CELLS, "cells")
    for number, cells in lines if separator and width > len(top) else []:
        if any(map(str.strip, cells[len(top) :])):
            raise UserError(
                f"{source}, line {number}: more cells than the header has; "
                f"put quotes around any cell that holds {separator!r}"
            )
    places, columns = [(source, number) for number, _ in lines], []
    for index, name in enumerate([*map(str.strip, top), *[""] * (width - len(top))]):
        cells = [row[index] if index < len(row) else "" for _, row in lines]
        if name or any(map(str.strip, cells)):
            columns.append(Column(name or f"column_{index + 1}", cells, places))
    ((key, count),) = Counter(column_key(each.name) for each in columns).most_common(1)
    if count > 1:
        raise UserError(f"{source} has two columns named {key}; rename one")
    return Sheet(source, columns, places)
