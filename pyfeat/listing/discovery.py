"""Which of a folder's tables lists the recordings, and which the speakers."""

import os
from collections.abc import Sequence
from pathlib import Path

from pyfeat.corpus.sets import SET_WORDS
from pyfeat.corpus.traits import AGE
from pyfeat.errors import UserError, some
from pyfeat.listing.columns import Sheet, stacked
from pyfeat.listing.folders import Folder
from pyfeat.listing.roles import BORN, KEY, PATH, SET, SPEAKER, Roles
from pyfeat.listing.settings import Layout
from pyfeat.listing.sheets import is_workbook, read_sheets
from pyfeat.listing.speakers import id_key
from pyfeat.progress import note

type Found = list[tuple[Path, Sheet]]

MAX_SEARCHED = 30  # a folder with more .txt files holds transcripts, not tables


class Tables:
    """A table that is named is looked for at any depth; others, in the two uppermost levels."""

    def __init__(self, corpus: Path, layout: Layout, roles: Roles, wanted: Sequence[str]) -> None:
        self.folder = Folder(corpus if corpus.is_dir() else corpus.parent)
        self._given = [] if corpus.is_dir() else [corpus]
        self._layout, self._roles, self._wanted = layout, roles, wanted
        self._passed_over: set[Path] = set()
        self.files: list[Path] = []

    def recordings(self) -> Sheet | None:
        """Several tables must be those of the sets, as train.csv or test/metadata.csv."""
        layout = self._layout
        paths = self._named("recordings", layout.recordings) or self._given
        searched = [] if paths or layout.pattern else self._searched(2)
        found = self._sheets(paths, searched, PATH, layout.recordings_sheet)
        # A README or a list of words may well have a line that says audio.
        found = [(p, s) for p, s in found if paths or p.suffix.lower() != ".txt" or s.columns[1:]]
        if layout.recordings and not found:
            raise UserError(
                f"{paths[0]} has no column of recordings; set layout.columns.path to its name"
            )
        self.files += [path for path, _ in found]
        sets = [{p.stem.lower(), p.parent.name.lower()} & SET_WORDS.keys() for p, _ in found]
        if found[1:] and all(len(names) == 1 for names in sets):
            pairs = zip(found, sets, strict=True)
            return stacked(
                [self._of_set(path, sheet, min(names)) for (path, sheet), names in pairs]
            )
        return self._only(found, "recordings")

    def speakers(self, recordings: Sheet | None) -> Sheet | None:
        layout = self._layout
        is_named = bool(layout.speakers or layout.speakers_sheet)
        paths = self._named("speakers", layout.speakers)
        searched = [] if paths else self._searched(1 if self._given else 2)
        paths = paths or self._given or [path for path in self.files if layout.speakers_sheet]
        # The text file of the recordings holds nothing else, and may be large.
        paths, searched = (
            [p for p in each if layout.speakers or p not in self.files or is_workbook(p)]
            for each in (paths, [path for path in searched if path not in paths])
        )
        found = [
            (path, sheet)
            for path, sheet in self._sheets(paths, searched, KEY, layout.speakers_sheet)
            if not (recordings and sheet.source == recordings.source)
            and (is_named or self._adds_to(recordings, sheet))
        ]
        if is_named and not found:
            raise UserError(
                f"{layout.speakers or layout.speakers_sheet} has no column of speakers; "
                "set layout.columns.speaker to its name"
            )
        found = [each for each in found if each[0] in paths] or found
        self.files += [path for path, _ in found]
        return self._only(found, "speakers")

    def _adds_to(self, recordings: Sheet | None, sheet: Sheet) -> bool:
        """Whether it lists no files itself, and has a trait that the recordings lack."""
        find = self._roles.find
        kinds = ([name, BORN] if name == AGE else [name] for name in self._wanted)
        lacking = (k for k in kinds if not (recordings and any(find(n, recordings) for n in k)))
        own = (find(name, sheet) for kind in lacking for name in kind)
        if (recordings and find(PATH, sheet)) or not any(
            k and k is not find(KEY, sheet) for k in own
        ):
            return False
        ids, ours = find(KEY, sheet), recordings and find(SPEAKER, recordings)
        # The folder of a table that was given by itself may hold other studies.
        return not (self._given and ids and ours) or not set(map(id_key, ids.cells)).isdisjoint(
            map(id_key, ours.cells)
        )

    def _of_set(self, path: Path, sheet: Sheet, name: str) -> Sheet:
        """Its paths start at its own folder, where they do so."""
        column = self._roles.find(PATH, sheet)
        assert column
        rooted = [os.path.join(path.parent, cell.strip()) for cell in column.cells]
        if any(map(os.path.isfile, rooted)):
            cells = [
                full * bool(cell.strip()) for cell, full in zip(column.cells, rooted, strict=True)
            ]
            others = [each for each in sheet.columns if each is not column]
            sheet = Sheet(sheet.source, others, sheet.places).beside(column.name, cells)
        return sheet if self._roles.find(SET, sheet) else sheet.beside(SET, [name] * len(rooted))

    def _named(self, setting: str, name: str | None) -> list[Path]:
        if not name:
            return []
        if (path := self.folder.root / Path(name).expanduser()).is_file():
            return [path]
        paths = map(Path, self.folder.tables())
        if not (found := [path for path in paths if path.match(name, case_sensitive=False)]):
            raise UserError(f"{self.folder.root} holds no {name}; mend layout.{setting} or corpus")
        return found

    def _searched(self, levels: int) -> list[Path]:
        paths = self.folder.tables(levels)
        if len(paths) > MAX_SEARCHED:
            paths = [path for path in paths if not path.lower().endswith(".txt")]
        return list(map(Path, paths))

    def _sheets(
        self, paths: Sequence[Path], searched: Sequence[Path], role: str, title: str | None
    ) -> Found:
        found = [(path, sheet) for path in paths for sheet in read_sheets(path, role, self._roles)]
        for path in (path for path in searched if path not in self._passed_over):
            try:
                found += [(path, sheet) for sheet in read_sheets(path, role, self._roles)]
            except UserError as error:
                if not (self._given or self._layout.recordings or path.suffix.lower() == ".txt"):
                    raise UserError(
                        f"{error}. If it is no part of the corpus, name the tables that are in "
                        "layout.recordings and layout.speakers"
                    ) from None
                self._passed_over.add(path)
                note(f"passed over: {error}")
        if not title:
            return found
        kept = [each for each in found if each[1].source.lower().endswith(f" {title.lower()}")]
        if found and not kept:
            raise UserError(f"no sheet {title} will do; there are {self._sources(found)}")
        return kept

    def _only(self, found: Found, what: str) -> Sheet | None:
        if len(found) > 1:
            setting = f"layout.{what}" + "_sheet" * (len({path for path, _ in found}) == 1)
            raise UserError(
                f"{self._sources(found)} may each list the {what}; name one in {setting}"
            )
        return found[0][1] if found else None

    def _sources(self, found: Found) -> str:
        return some((self.folder.inside(sheet.source) for _, sheet in found), 5)
