"""Which of a folder's tables lists the recordings, and which the speakers."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePath

from pyfeat.corpus.sets import SET_WORDS
from pyfeat.corpus.traits import AGE
from pyfeat.errors import UserError, some
from pyfeat.listing.columns import Sheet, stacked
from pyfeat.listing.folders import Folder
from pyfeat.listing.roles import BORN, KEY, PATH, SET, Roles
from pyfeat.listing.settings import Layout
from pyfeat.listing.sheets import read_sheets

MAX_SEARCHED = 30  # a folder with more .txt files holds transcripts, not tables


class Tables:
    """A table that is named is looked for at any depth; others, in the two uppermost levels."""

    def __init__(self, corpus: Path, layout: Layout, roles: Roles, wanted: Sequence[str]) -> None:
        self.folder = Folder(corpus if corpus.is_dir() else corpus.parent)
        self._given = [] if corpus.is_dir() else [corpus]
        self._layout, self._roles = layout, roles
        self._wanted = [*wanted, *[BORN] * (AGE in wanted)]
        self.files: list[Path] = []

    def recordings(self) -> Sheet | None:
        """Several tables must be those of the sets, as train.csv and test.csv."""
        layout = self._layout
        if not (paths := self._named("recordings", layout.recordings) or self._given):
            paths = [] if layout.pattern else self._uppermost()
        found = self._sheets(paths, PATH, layout.recordings_sheet, bool(layout.recordings))
        if layout.recordings and not found:
            raise UserError(
                f"{paths[0]} has no column of recordings; set layout.columns.path to its name"
            )
        self.files += [path for path, _ in found]
        if len(found) > 1 and all(path.stem.lower() in SET_WORDS for path, _ in found):
            return stacked([sheet.beside(SET, [p.stem] * len(sheet.places)) for p, sheet in found])
        return self._only(found, "recordings")

    def speakers(self, recordings: Sheet | None) -> Sheet | None:
        """One that was not named must have a trait that the table of recordings lacks."""
        layout, roles = self._layout, self._roles
        is_named = bool(layout.speakers or layout.speakers_sheet)
        lacking = [k for k in self._wanted if not (recordings and roles.find(k, recordings))]
        if not (is_named or lacking):
            return None
        paths = self._named("speakers", layout.speakers) or self._given or self._uppermost()
        found = [
            (path, sheet)
            for path, sheet in self._sheets(paths, KEY, layout.speakers_sheet, is_named)
            if not (recordings and sheet.source in recordings.source.split(" and "))
            and (is_named or any(roles.find(name, sheet) for name in lacking))
        ]
        if is_named and not found:
            raise UserError(
                f"{paths[0]} has no column of speakers; set layout.columns.speaker to its name"
            )
        self.files += [path for path, _ in found]
        return self._only(found, "speakers")

    def _named(self, setting: str, name: str | None) -> list[Path]:
        if not name:
            return []
        if (path := self.folder.root / Path(name).expanduser()).is_file():
            return [path]
        paths = map(Path, self.folder.tables())
        if not (found := [p for p in paths if PurePath(p).match(name, case_sensitive=False)]):
            raise UserError(f"{self.folder.root} holds no {name}; mend layout.{setting} or corpus")
        return found

    def _uppermost(self) -> list[Path]:
        paths = [p for p in self.folder.tables() if self.folder.inside(p).count(os.sep) < 2]
        if len(paths) > MAX_SEARCHED:
            paths = [path for path in paths if not path.lower().endswith(".txt")]
        return list(map(Path, paths))

    def _sheets(
        self, paths: Sequence[Path], role: str, title: str | None, is_named: bool
    ) -> list[tuple[Path, Sheet]]:
        found: list[tuple[Path, Sheet]] = []
        for path in paths:
            is_sure = is_named or path in self._given or path.suffix.lower() != ".txt"
            with suppress(*() if is_sure else (UserError,)):  # a README may be anything
                found += [(path, sheet) for sheet in read_sheets(path, role, self._roles)]
        if not title:
            return found
        kept = [each for each in found if each[1].source.lower().endswith(f" {title.lower()}")]
        if found and not kept:
            raise UserError(f"no sheet {title} will do; there are {_sources(found)}")
        return kept

    def _only(self, found: Sequence[tuple[Path, Sheet]], what: str) -> Sheet | None:
        if len(found) > 1:
            setting = f"layout.{what}" + "_sheet" * (len({path for path, _ in found}) == 1)
            raise UserError(f"{_sources(found)} may each list the {what}; name one in {setting}")
        return found[0][1] if found else None


def _sources(found: Sequence[tuple[Path, Sheet]]) -> str:
    return some((os.path.basename(sheet.source) for _, sheet in found), 5)
