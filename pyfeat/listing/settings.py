"""What a recipe may say about its corpus's tables and file names."""

from typing import Annotated, Literal

from pydantic import BeforeValidator

from pyfeat.schema import Names, Schema, Text


def _listed(value: object) -> object:
    return value if isinstance(value, list) else [value]


class Layout(Schema):
    recordings: str | None = None  # the table with a row per recording
    speakers: str | None = None  # the table with a row per speaker
    recordings_sheet: Text | None = None
    speakers_sheet: Text | None = None
    pattern: Annotated[list[str], BeforeValidator(_listed)] = []  # noqa: RUF012
    columns: dict[str, Text | None] = {}  # noqa: RUF012 (by role or trait)
    values: dict[str, dict[str, Text | None]] = {}  # noqa: RUF012 (what cells stand for)
    only: dict[str, Names] = {}  # noqa: RUF012 (the cells of the rows to keep, by column)
    unless: dict[str, Names] = {}  # noqa: RUF012 (and of those to leave out)
    ages: Literal["years", "years.months", "months"] | None = None
    dates: Literal["dmy", "mdy", "ymd"] | None = None
    recorded: Text | None = None  # one date for all recordings
    tier: Text | None = None
    tier_text: Text | None = None
