"""A table's columns, whose cells know the line that they came from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pyfeat.errors import UserError

type Place = tuple[str, int]  # a file, and its line or 0


def column_key(name: str) -> str:
    return "_".join(name.lower().split())


def place_text(place: Place) -> str:
    return "{}, line {}".format(*place) if place[1] else place[0]


@dataclass(frozen=True)
class Column:
    name: str  # as the table spells it
    cells: Sequence[str]
    places: Sequence[Place]

    def fault(self, row: int, why: str) -> UserError:
        cell = self.cells[row].strip()[:60]
        return UserError(f"{place_text(self.places[row])} ({self.name} {cell!r}): {why}")

    def parsed[Value](self, parse: Callable[[str], Value], remedy: str = "") -> list[Value]:
        """`parse` sees each text once, without spare spaces, and raises ValueError if it is wrong.

        CELL in the remedy stands for that text.
        """
        values = {}
        for cell in dict.fromkeys(self.cells):
            try:
                values[cell] = parse(" ".join(cell.split()))
            except ValueError as error:
                why = f"{error}; {remedy}".removesuffix("; ").replace("CELL", cell.strip()[:60])
                raise self.fault(self.cells.index(cell), why) from None
        return [values[cell] for cell in self.cells]

    def texts(self) -> list[str]:
        return self.parsed(str)


@dataclass(frozen=True)
class Sheet:
    source: str  # its name in messages
    columns: Sequence[Column]
    places: Sequence[Place]

    def take(self, rows: Sequence[int | None]) -> "Sheet":
        """These rows; None gives an empty one."""
        places = [(self.source, 0) if row is None else self.places[row] for row in rows]
        columns = [
            Column(each.name, ["" if row is None else each.cells[row] for row in rows], places)
            for each in self.columns
        ]
        return Sheet(self.source, columns, places)

    def beside(self, name: str, cells: Sequence[str]) -> "Sheet":
        return Sheet(self.source, [*self.columns, Column(name, cells, self.places)], self.places)


def stacked(sheets: Sequence[Sheet]) -> Sheet:
    """One under the other. A column that a sheet lacks is empty there."""
    places = [place for sheet in sheets for place in sheet.places]
    names = {column_key(each.name): each.name for sheet in sheets for each in sheet.columns}
    cells: dict[str, list[str]] = {key: [] for key in names}
    for sheet in sheets:
        own = {column_key(each.name): each.cells for each in sheet.columns}
        for key, below in cells.items():
            below += own.get(key) or [""] * len(sheet.places)
    columns = [Column(name, cells[key], places) for key, name in names.items()]
    return Sheet(" and ".join(sheet.source for sheet in sheets), columns, places)
