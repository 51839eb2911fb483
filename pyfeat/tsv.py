"""Tab-separated tables with a header row."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from pyfeat.files import write_text

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def inert(cell: object) -> object:
    """Text that a spreadsheet would run as a formula gets the apostrophe that marks text."""
    is_live = isinstance(cell, str) and cell.startswith((*FORMULA_STARTS, "'"))
    return f"'{cell}" if is_live else cell


def write_tsv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, delimiter="\t", lineterminator="\n")
    writer.writeheader()
    writer.writerows({name: inert(cell) for name, cell in row.items()} for row in rows)
    write_text(path, text.getvalue())


def read_tsv(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t")
        return [{name: cell.removeprefix("'") for name, cell in row.items()} for row in rows]


def read_header(path: Path) -> list[str]:
    with path.open(encoding="utf-8", newline="") as file:
        return next(csv.reader(file, delimiter="\t"))
