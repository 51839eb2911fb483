"""Each row's labels and set."""

import os
from collections.abc import Sequence

from pyfeat.corpus.sets import SET_WORDS
from pyfeat.corpus.traits import AGE, GENDER, Label, label_parser
from pyfeat.errors import UserError, some
from pyfeat.listing.ages import read_ages
from pyfeat.listing.columns import Column
from pyfeat.listing.dates import ages_between
from pyfeat.listing.roles import BORN, RECORDED, SET, SPEAKER, squeezed
from pyfeat.listing.rows import Rows
from pyfeat.listing.settings import Layout
from pyfeat.progress import note

MAX_SHARE_OF_TWO_GENDERS = 0.2


def labels_of(rows: Rows, trait: str, layout: Layout) -> list[Label | None]:
    """Empty if no column has the trait. What is said of a recording wins over its speaker's."""
    if trait == AGE:
        sources = _ages(rows, layout)
    else:
        remedy = f"say what it stands for, as with layout.values.{trait}.CELL=f"
        sources = [column.parsed(label_parser(trait), remedy) for column in rows.find_all(trait)]
    if len(sources) == 1:
        return sources[0]
    return [next((k for k in row if k is not None), None) for row in zip(*sources, strict=True)]


def require_one_gender(rows: Rows, genders: Sequence[Label | None]) -> None:
    """Many speakers with two show that the column of speakers holds something else."""
    firsts: dict[str, Label] = {}
    known = ((row, k) for row, k in enumerate(genders) if k is not None)
    others = {rows.speakers[n]: n for n, k in known if firsts.setdefault(rows.speakers[n], k) != k}
    if len(others) > max(1, MAX_SHARE_OF_TWO_GENDERS * len(firsts)):
        raise UserError(
            f"speakers {some(others)} have both genders, as in {rows.place(min(others.values()))}; "
            "give each person an id of their own, and name its column in layout.columns.speaker"
        )
    if others:
        note(f"speakers {some(others)} have both genders; each recording keeps its own")


def sets_of(rows: Rows, layout: Layout) -> list[str]:
    """From a column or, if every recording is in a set's folder, from those. Empty means train."""
    column = rows.find(SET)
    if not column or not SET_WORDS.keys() & {text.lower() for text in column.texts()}:
        folders = (rows.inside(path).lower().split(os.sep)[:-1] for path in rows.paths)
        named = [{SET_WORDS[k] for k in names if k in SET_WORDS} for names in folders]
        is_given = {"train"} in named and all(len(names) == 1 for names in named)
        return [min(k) if is_given and SET not in layout.columns else "train" for k in named]
    sets = column.parsed(_set, "say which it is, as with layout.values.set.CELL=train")
    if "train" not in sets:
        why = "no row is in train; set layout.values.set.dev=train, or layout.columns.set=null"
        raise column.fault(0, why)
    return sets


def _set(text: str) -> str:
    if text and text.lower() not in SET_WORDS:
        raise ValueError("a set is train, dev or test")
    return SET_WORDS.get(text.lower(), "train")


def _ages(rows: Rows, layout: Layout) -> list[list[Label | None]]:
    """Each recording's date comes before an age in the table of speakers, which is of one visit."""
    columns, of_children = list(rows.find_all(AGE)), _is_of_children(rows)
    own, shared = (
        [read_ages(c, layout.ages, of_children) for c in columns if rows.is_per_speaker(c) == k]
        for k in (False, True)
    )
    if (own and None not in own[0]) or not (born := rows.find(BORN)):
        return own + shared
    if layout.recorded:
        places = [("layout.recorded", 0)] * len(born.cells)
        recorded: Column | None = Column(RECORDED, [layout.recorded] * len(born.cells), places)
    else:
        recorded = rows.find(RECORDED)
    if recorded:
        dated: list[Label | None] = [*ages_between(born, recorded, layout.dates)]
        is_of_one_visit = rows.is_per_speaker(recorded) or layout.recorded
        return [*own, *shared, dated] if is_of_one_visit else [*own, dated, *shared]
    if not columns:
        raise UserError(
            f"ages from {born.name} need the date of each recording; name its column in "
            "layout.columns.recorded, or give one date for all as layout.recorded"
        )
    return own + shared


def _is_of_children(rows: Rows) -> bool:
    speakers, genders = rows.find(SPEAKER), rows.find(GENDER)
    words = {text.lower() for text in genders.texts()} if genders else set()
    is_named = speakers and squeezed(speakers.name).startswith(("child", "kid", "pupil"))
    return bool(is_named or words & {"boy", "girl"})
