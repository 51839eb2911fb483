"""Answers as CSV: writing the export, and reading one back, from here or from elsewhere."""

import csv
import re
import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

from pyfeat.corpus.traits import AGE, GENDER, Label, describe_traits, label_parser, with_derived
from pyfeat.errors import UserError
from pyfeat.listing.columns import column_key
from pyfeat.listing.roles import SPEAKER, Roles
from pyfeat.listing.sheets import read_sheets
from pyfeat.listing.speakers import one_spelling
from pyfeat.tsv import inert
from pynnet.survey.analysis import Answered, Column
from pynnet.systems.contract import Examples

SOURCE = "source"
PEOPLE, TRIAL = "listener", "trial, not a person"


def write_answers(answers: sqlite3.Cursor, is_trial: bool, file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_STRINGS)
    writer.writerow([*(column[0] for column in answers.description), SOURCE])
    writer.writerows([*map(inert, row), TRIAL if is_trial else PEOPLE] for row in answers)


def read_answers(path: Path, age_groups: Sequence[str]) -> Answered:
    if not (sheets := read_sheets(path, SPEAKER, Roles())):
        raise UserError(f"{path} has no column speaker")
    given = {column_key(column.name): column for column in sheets[0].columns}
    speakers = Roles().find(SPEAKER, sheets[0], "name that one speaker")
    assert speakers
    if not (asked := [name for name in (GENDER, AGE) if {name, f"guess_{name}"} <= given.keys()]):
        raise UserError(f"{path} needs the columns gender and guess_gender, or age and guess_age")
    utts = [str(row) for row in range(len(speakers.cells))]
    columns: dict[str, Column] = {k: given[k].texts() for k in ["listener"] if k in given}
    labels: dict[str, dict[str, Label]] = {}
    for name in asked:
        truth = zip(utts, given[name].parsed(label_parser(name)), strict=True)
        labels[name] = {utt: label for utt, label in truth if label is not None}
        columns[f"guess_{name}"] = given[f"guess_{name}"].parsed(
            _guess if name == AGE else label_parser(name)
        )
    traits = describe_traits(labels, age_groups)
    who = dict(zip(utts, one_spelling(speakers.texts()), strict=True))
    is_trial = SOURCE in given and TRIAL in given[SOURCE].texts()
    answered = Answered(
        Examples(utts, {}, who, with_derived(labels, traits)), traits, columns, is_trial
    )
    if not any(answered.rows_of(name).any() for name in answered.guesses):
        raise UserError(f"{path} has no row with both a label and a guess")
    return answered


def _guess(text: str) -> Label | None:
    return 0.0 if re.fullmatch(r"0([.,]0+)?", text) else label_parser(AGE)(text)
