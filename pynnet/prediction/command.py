"""`voxage predict`: finds the files, and prints rows as a table, CSV or JSON."""

import csv
import json
import os
import sys
from collections.abc import Iterator, Sequence

from pyfeat.errors import UserError
from pyfeat.frontend.streams import ERROR
from pyfeat.tsv import FORMULA_STARTS, inert
from pynnet.prediction.predictor import Predictor, Row
from pynnet.text_tables import aligned, printable

# Some of these cannot be decoded; an error row says so, where skipping them would hide it.
AUDIO_SUFFIXES = (
    *(".wav", ".flac", ".mp3", ".ogg", ".opus", ".sph", ".aif", ".aiff", ".au", ".caf"),
    *(".m4a", ".aac", ".wma", ".webm", ".amr"),
)


def predict(model: str, inputs: Sequence[str], output_format: str) -> int:
    paths = [path for name in inputs for path in _recordings(name)]
    predictor = Predictor(model)
    if predictor.manifest.synthetic:
        print("note: this model knows only synthetic voices, not people's", file=sys.stderr)
    rows = predictor.predict(paths)
    {"table": _print_table, "csv": _print_csv, "json": _print_json}[output_format](rows)
    failed = [row for row in rows if row["status"] == ERROR]
    for row in failed:
        print(printable(f"error: {row['path']}: {row['reason']}"), file=sys.stderr)
    return 1 if failed else 0


def _recordings(name: str) -> list[str]:
    if not os.path.isdir(name):
        return [name]
    if not (found := sorted(_walk(name))):
        raise UserError(f"{name} holds no audio files")
    return found


def _walk(folder: str) -> Iterator[str]:
    for parent, _, names in os.walk(folder):
        for name in names:
            if name.lower().endswith(AUDIO_SUFFIXES) and not name.startswith("."):
                yield os.path.join(parent, name)


def _print_table(rows: Sequence[Row]) -> None:
    def text(column: str, cell: str | float | None) -> str:
        if isinstance(cell, float):
            return f"{cell:.2f}" if column.startswith("p_") else f"{cell:.1f}"
        return cell or ""

    columns = [name for name in rows[0] if any(row[name] is not None for row in rows)]
    print(
        aligned([columns, *([text(name, row[name]) for name in columns] for row in rows)]), end=""
    )


def _print_csv(rows: Sequence[Row]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(rows[0])
    for row in rows:
        path, *rest = row.values()
        # "./" keeps a spreadsheet from running the name, and it is still the file's path.
        prefix = "./" if str(path).startswith(FORMULA_STARTS) else ""
        writer.writerow([f"{prefix}{path}", *map(inert, rest)])


def _print_json(rows: Sequence[Row]) -> None:
    print(json.dumps(rows, indent=2))
