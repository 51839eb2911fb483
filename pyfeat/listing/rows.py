"""A corpus as rows: its table or its files, beside their names' fields and their speakers' rows."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from pyfeat.corpus.datadir import LeftOut
from pyfeat.errors import UserError, some
from pyfeat.listing.columns import Column, Sheet, place_text
from pyfeat.listing.discovery import Tables
from pyfeat.listing.patterns import fields_of
from pyfeat.listing.roles import KEY, PATH, SPEAKER, Roles
from pyfeat.listing.settings import Layout
from pyfeat.listing.speakers import id_key, join_speakers, one_spelling, speakers_in_names
from pyfeat.schema import did_you_mean


class Rows:
    """All its sheets have the same rows. It notes what it leaves out, and the columns it uses."""

    def __init__(self, corpus: Path, layout: Layout, wanted: Sequence[str]) -> None:
        self._layout, self._roles = layout, Roles(layout.columns)
        self._tables = tables = Tables(corpus, layout, self._roles, wanted)
        self._sheets: list[Sheet] = []
        self._of_speakers = ""  # that sheet's source
        self._used: dict[tuple[str, str], str] = {}  # the role, by source and name
        self._guesses: list[str] = []
        self.left_out: list[LeftOut] = []
        self.paths: list[str] = []
        self.speakers: list[str] = []
        recordings = tables.recordings()
        people = tables.speakers(recordings)
        self._list_files(recordings)
        self._name_speakers(people)
        if people:
            self._join(people)
        self._require_named_columns()
        for is_wanted, filters in ((True, layout.only), (False, layout.unless)):
            for name, cells in filters.items():
                self._filter(name, cells, is_wanted)
        if recordings:
            column = self._roles.find(PATH, self._sheets[0])
            assert column
            self.paths = tables.folder.locate(column, str(tables.files[0].parent), self.speakers)
            if corpus.is_dir() and len(self.paths) == len(recordings.places):
                unlisted = set(tables.folder.audio()) - set(map(os.path.normpath, self.paths))
                self.left_out += [
                    LeftOut(self.inside(k), "no row names it") for k in sorted(unlisted)
                ]

    @property
    def files(self) -> list[Path | str]:
        """What the rows depend on."""
        return [*self._tables.files, *self._tables.folder.listings()]

    def find(self, role: str) -> Column | None:
        return next(self.find_all(role), None)

    def find_all(self, role: str) -> Iterator[Column]:
        """The recordings' own columns first, with `layout.values` applied."""
        meanings = {id_key(k): v or "" for k, v in self._layout.values.get(role, {}).items()}
        for sheet in self._sheets:
            if column := self._roles.find(role, sheet):
                self._used.setdefault((sheet.source, column.name), role)
                cells = [meanings.get(id_key(c), c) for c in column.cells] if meanings else None
                yield Column(column.name, cells or column.cells, column.places)

    def is_per_speaker(self, column: Column) -> bool:
        return column.places[0][0] == self._of_speakers

    def inside(self, path: str) -> str:
        return self._tables.folder.inside(path)

    def place(self, row: int) -> str:
        return self.inside(place_text(self._sheets[0].places[row]))

    def understood(self) -> list[str]:
        """A line per table: what was taken from which column."""
        lines = list(self._guesses)
        for sheet in (sheet for sheet in self._sheets if sheet.columns):
            roles = {c.name: self._used.get((sheet.source, c.name)) for c in sheet.columns}
            taken = ", ".join(f"{role} from {name!r}" for name, role in roles.items() if role)
            unused = some((repr(name) for name, role in roles.items() if not role), 12)
            parts = filter(None, [taken, f"not used: {unused}" * bool(unused)])
            lines.append(f"{self.inside(sheet.source)}: {'; '.join(parts)}")
        return lines

    def _list_files(self, recordings: Sheet | None) -> None:
        folder, patterns = self._tables.folder, self._layout.pattern
        if recordings:
            self._sheets.append(recordings)
            column = self.find(PATH)
            assert column
            self.paths = [cell.strip().replace("\\", "/") for cell in column.cells]
            self._keep([bool(path) for path in self.paths], "it names no recording")
        else:
            self.paths = folder.audio()
            if not self.paths:
                raise UserError(f"{folder.root} holds no recordings, no table of them, no wav.scp")
        fields, fits = fields_of(self.paths, patterns)
        if patterns and not any(fits):
            raise UserError(
                f"layout.pattern fits no recording, such as {self.inside(self.paths[0])}; mend it"
            )
        self._sheets.append(fields)
        if patterns:
            self._keep(fits, "its name does not fit layout.pattern")

    def _name_speakers(self, people: Sheet | None) -> None:
        if column := self.find(SPEAKER):
            self.speakers = one_spelling(column.texts())
            if "" in self.speakers:
                why = "each row needs its speaker, or one person could be in two sets; fill it in"
                raise column.fault(self.speakers.index(""), why)
            return
        ids = self._roles.find(KEY, people) if people else None
        found = speakers_in_names(list(map(self.inside, self.paths)), ids) if ids else []
        if not any(found):
            names = some((each.name for sheet in self._sheets for each in sheet.columns), 10)
            has = f"{self._sheets[0].source} has {names}" if names else self.inside(self.paths[0])
            raise UserError(
                f"no column or file name gives the speaker ({has}), without whom one person could "
                "be in two sets; set layout.columns.speaker=NAME, or layout.pattern as "
                "'{speaker}-{gender}-{age}-*.wav'"
            )
        self.speakers = one_spelling(found)
        self._keep(list(map(bool, found)), "its name and folders hold none of the speakers' ids")
        example = f"{self.speakers[-1]} for {self.inside(self.paths[-1])}"
        self._guesses.append(f"speakers from the names of files and folders, such as {example}")

    def _join(self, people: Sheet) -> None:
        ids = self._roles.find(KEY, people)
        assert ids
        beside = [column for sheet in self._sheets for column in sheet.columns]
        joined = join_speakers(self.speakers, beside, people, ids)
        self._sheets.append(joined.sheet)
        for sheet, name in ((sheet, name) for sheet in self._sheets for name in joined.matched_by):
            self._used[sheet.source, name] = "the visit"
        unused = (
            f"{self.inside(place_text(ids.places[k]))} ({ids.cells[k]})" for k in joined.unused
        )
        self.left_out += [LeftOut(what, "this speaker has no recording") for what in unused]
        self._of_speakers, self._used[people.source, ids.name] = people.source, SPEAKER

    def _require_named_columns(self) -> None:
        for role, name in self._layout.columns.items():
            columns = (column for sheet in self._sheets for column in sheet.columns)
            if name and not any(self._roles.rank(role, each.name) == 0 for each in columns):
                raise self._no_such(f"layout.columns.{role}", name)

    def _filter(self, name: str, cells: Sequence[str], is_wanted: bool) -> None:
        if not (column := self.find(name)):
            raise self._no_such("layout.only" if is_wanted else "layout.unless", name)
        named, why = (
            set(map(id_key, cells)),
            f"its {name} is {'not ' * is_wanted}{' or '.join(cells)}",
        )
        self._keep([(id_key(cell) in named) == is_wanted for cell in column.cells], why)

    def _no_such(self, setting: str, name: str) -> UserError:
        names = {column.name.lower() for sheet in self._sheets for column in sheet.columns}
        hint = did_you_mean(name, names) or f"; there are {some(names, 12)}"
        return UserError(f"{setting}: there is no column {name}{hint}")

    def _keep(self, kept: Sequence[bool], why_not: str) -> None:
        if all(kept):
            return
        rows = [row for row, is_kept in enumerate(kept) if is_kept]
        if not rows:
            raise UserError(f"all rows are left out, such as {self.place(0)}: {why_not}")
        gone = (row for row, is_kept in enumerate(kept) if not is_kept)
        self.left_out += [LeftOut(self.place(row), why_not) for row in gone]
        self._sheets = [sheet.take(rows) for sheet in self._sheets]
        self.paths = [self.paths[row] for row in rows]
        self.speakers = [self.speakers[row] for row in rows] if self.speakers else []
