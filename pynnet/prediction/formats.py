"""Rows as an aligned table, CSV, JSON or a Praat TextGrid."""

import csv
import io
import json
import re
import sys
from collections.abc import Iterable, Sequence
from itertools import groupby

from pyfeat.corpus.traits import AGE, AGE_GROUP, GENDER
from pyfeat.frontend.streams import OK
from pyfeat.tsv import FORMULA_STARTS
from pynnet.prediction.rows import Row
from pynnet.text_tables import aligned, printable

_NUMBER = re.compile(r"[+-]\d+([.,]\d+)?([eE][+-]?\d+)?")
_NOT_TIERS = ("path", "start", "end", "speech_seconds", "model", "reason", "status")


def print_rows(rows: Sequence[Row], name: str) -> None:
    text = {"table": as_table, "csv": as_csv, "json": as_json, "textgrid": as_textgrid}[name](rows)
    sys.stdout.buffer.write(text.encode(errors="surrogateescape"))
    sys.stdout.flush()


def print_errors(messages: Iterable[str]) -> int:
    """Gives the exit status."""
    lines = [printable(f"error: {message}") + "\n" for message in messages]
    sys.stderr.writelines(lines)
    return int(bool(lines))


def as_table(rows: Sequence[Row]) -> str:
    def text(name: str, row: Row) -> str:
        has_interval = row[AGE] is not None and name in ("age_low", "age_high")
        return _text(name, row[name]) or "open" * has_interval

    columns = [name for name in rows[0] if any(text(name, row) for row in rows)]
    return aligned([columns, *([text(name, row) for name in columns] for row in rows)])


def as_csv(rows: Sequence[Row]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(_inert("", name) for name in rows[0])
    writer.writerows([_inert(name, cell) for name, cell in row.items()] for row in rows)
    return text.getvalue()


def as_json(rows: Sequence[Row]) -> str:
    return json.dumps(rows, indent=2) + "\n"


def as_textgrid(rows: Sequence[Row]) -> str:
    """One recording's timeline, in Praat's long text format, with a tier per answer."""
    spans = [row for row in rows if row["end"] != row["start"]]
    if not spans:
        return ""
    answered = [row for row in spans if row["status"] == OK]
    names = [name for name in rows[0] if name not in _NOT_TIERS]
    names = [
        k for k in names if k in (GENDER, AGE, AGE_GROUP) or any(r[k] is not None for r in answered)
    ]
    extent = ["xmin = 0", f"xmax = {spans[-1]['end']}"]
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *extent]
    lines += ["tiers? <exists>", f"size = {len(names) + 1}", "item []:"]
    for number, name in enumerate(["status", *names], 1):
        tier = [
            'class = "IntervalTier"',
            f"name = {_quoted(name)}",
            *extent,
            *_intervals(name, spans),
        ]
        lines += [f"    item [{number}]:", *(f"        {line}" for line in tier)]
    return "\n".join(lines) + "\n"


def _intervals(name: str, spans: Sequence[Row]) -> list[str]:
    """Neighbours with the same answer are one interval."""
    runs = [(text, [*run]) for text, run in groupby(spans, lambda row: _text(name, row[name]))]
    lines = [f"intervals: size = {len(runs)}"]
    for number, (text, run) in enumerate(runs, 1):
        lines += [f"intervals [{number}]:", f"    xmin = {run[0]['start']}"]
        lines += [f"    xmax = {run[-1]['end']}", f"    text = {_quoted(text)}"]
    return lines


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _text(name: str, cell: str | float | None) -> str:
    if isinstance(cell, float):
        return f"{cell:.2f}" if name.startswith("p_") else f"{cell:.1f}"
    return "" if cell is None else str(cell)


def _inert(name: str, cell: str | float | None) -> str | float | None:
    """Text that a spreadsheet would run is marked: a path by ./, with which it is still one."""
    if not isinstance(cell, str) or _NUMBER.fullmatch(cell):
        return cell
    is_live = cell.startswith(FORMULA_STARTS) or cell.lstrip().startswith(FORMULA_STARTS)
    return ("./" if name == "path" else "'") * is_live + cell
