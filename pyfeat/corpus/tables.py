"""Kaldi's text tables: a key, white space, and the rest of the line."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from pyfeat.errors import UserError
from pyfeat.files import write_text

MAX_BYTES = 2_000_000_000


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Those that are not blank, with their numbers."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UserError(f"{path} is over the limit of {MAX_BYTES:,} bytes; is it a table?")
        text = path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise UserError(f"{path} is missing") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    return ((number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip())


def read_table[Value](path: Path, parse: Callable[[str], Value]) -> dict[str, Value]:
    """Read rows in any order. `parse` raises ValueError, with the remedy, for a wrong value."""
    table: dict[str, Value] = {}
    for number, line in read_lines(path):
        key, *rest = line.split(None, 1)
        try:
            if not rest and ("," in key or ";" in key):
                raise ValueError("put a space or a tab, not a comma or semicolon, after the id")
            value = parse("".join(rest).strip())
            if table.setdefault(key, value) != value:
                raise ValueError(f"{key} has another value further up; keep one of them")
        except ValueError as error:
            raise UserError(f"{path}, line {number} ({line.strip()[:60]!r}): {error}") from None
    return table


def write_table(path: Path, table: Mapping[str, object]) -> None:
    """Write in byte order, as Kaldi requires."""
    write_text(path, "".join(f"{key} {table[key]}\n" for key in sorted(table)))


def join_tables(parts: Iterable[Path], path: Path) -> None:
    write_table(path, {key: text for part in parts for key, text in read_table(part, str).items()})


def required(text: str) -> str:
    if not text:
        raise ValueError("nothing follows the id")
    return text


def one_word(text: str) -> str:
    if len(required(text).split()) > 1:
        raise ValueError("expected two columns, and ids without spaces")
    return text
