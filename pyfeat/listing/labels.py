"""Each row's labels and set."""

from pyfeat.corpus.sets import SET_WORDS
from pyfeat.corpus.traits import AGE, GENDER, Label, label_parser
from pyfeat.errors import UserError
from pyfeat.listing.ages import read_ages
from pyfeat.listing.columns import Column
from pyfeat.listing.dates import ages_between
from pyfeat.listing.roles import BORN, RECORDED, SET, SPEAKER, squeezed
from pyfeat.listing.rows import Rows
from pyfeat.listing.settings import Layout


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


def sets_of(rows: Rows) -> list[str]:
    """A column without any set's name is about something else. An empty cell means train."""
    column = rows.find(SET)
    if not column or not SET_WORDS.keys() & {text.lower() for text in column.texts()}:
        return ["train"] * len(rows.paths)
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
    """Dates come before an age in the table of speakers, which holds for one visit at most."""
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
        return [*own, list(ages_between(born, recorded, layout.dates)), *shared]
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
