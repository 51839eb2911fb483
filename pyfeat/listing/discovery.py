"""Which of a folder's tables lists the recordings, and which the speakers."""

import os
from collections.abc import Sequence
from pathlib import Path

from pyfeat.corpus.sets import SET_WORDS
from pyfeat.corpus.traits import AGE
from pyfeat.errors import UserError, some
from pyfeat.listing.columns import Sheet, stacked
from pyfeat.listing.folders import Folder
from pyfeat.listing.roles import BORN, KEY, PATH, SET, Roles
from pyfeat.listing.settings import Layout
from pyfeat.listing.sheets import is_workbook, read_sheets

MAX_SEARCHED = 30  # a folder with more .txt files holds transcripts, not tables


class Tables:
    """A table that is named is looked for at any depth; others, in the two uppermost levels."""

    def __init__(self, corpus: Path, layout: Layout, roles: Roles, wanted: Sequence[str]) -> None:
        self.folder = Folder(corpus if corpus.is_dir() else corpus.parent)
        self._given = [] if corpus.is_dir() else [corpus]
        self._layout, self._roles, self._wanted = layout, roles, wanted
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
        """Beside a table of recordings that was named, only its own workbook is searched."""
        layout = self._layout
        is_named = bool(layout.speakers or layout.speakers_sheet)
        paths = self._named("speakers", layout.speakers) or self._given
        if not paths:
            paths = list(self.files) if layout.recordings else self._uppermost()
        # The text file of the recordings holds nothing else, and may be large.
        paths = [p for p in paths if is_named or p not in self.files or is_workbook(p)]
        found = [
            (path, sheet)
            for path, sheet in self._sheets(paths, KEY, layout.speakers_sheet, is_named)
            if not (recordings and sheet.source == recordings.source)
            and (is_named or self._adds_to(recordings, sheet))
        ]
        if is_named and not found:
            raise UserError(
                f"{paths[0]} has no column of speakers; set layout.columns.speaker to its name"
            )
        self.files += [path for path, _ in found]
        return self._only(found, "speakers")

    def _adds_to(self, recordings: Sheet | None, sheet: Sheet) -> bool:
        """Whether it lists no files itself, and has a trait that the recordings lack."""
        find = self._roles.find
        kinds = ([name, BORN] if name == AGE else [name] for name in self._wanted)
        lacking = (k for k in kinds if not (recordings and any(find(n, recordings) for n in k)))
        own = (find(name, sheet) for kind in lacking for name in kind)
        is_list = recordings and find(PATH, sheet)
        return not is_list and any(each and each is not find(KEY, sheet) for each in own)

    def _named(self, setting: str, name: str | None) -> list[Path]:
        if not name:
            return []
        if (path := self.folder.root / Path(name).expanduser()).is_file():
            return [path]
        paths = map(Path, self.folder.tables())
        if not (found := [p for p in paths if p.match(name, case_sensitive=False)]):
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
            try:
                found += [(path, sheet) for sheet in read_sheets(path, role, self._roles)]
            except UserError as error:
                if is_named or path in self._given:
                    raise
                if path.suffix.lower() != ".txt":  # a README may be anything
                    raise UserError(
                        f"{error}. If it is no part of the corpus, name the tables that are in "
                        "layout.recordings and layout.speakers"
                    ) from None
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
