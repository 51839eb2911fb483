"""Which part of its recording each row means: a stretch of time, a channel, a tier's turns."""

import math
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from pyfeat.audio import Clip
from pyfeat.channels import parse_channel
from pyfeat.errors import UserError
from pyfeat.listing.columns import Column
from pyfeat.listing.roles import CHANNEL, DURATION, END, START, TEXTGRID, TIER
from pyfeat.listing.textgrids import Interval, read_tier, require_one_speaker, textgrid_of, turns_of

type Find = Callable[[str], Column | None]  # by role

_OR_RENAME = "mend it, or rename the column"


@dataclass(frozen=True)
class Parts:
    """For the rows that do not say."""

    channel: str = ""
    tier: str | None = None
    tier_text: str | None = None


def clips_of(paths: Sequence[str], find: Find, parts: Parts) -> tuple[list[Clip], list[str]]:
    """A clip per row, and the TextGrids that were looked for."""
    spans, channels = _spans(find, len(paths)), _channels(find(CHANNEL), len(paths))
    clips = [
        Clip(path, False, *span, channel or parts.channel)
        for path, span, channel in zip(paths, spans, channels, strict=True)
    ]
    column, named = find(TIER), find(TEXTGRID)
    if not (column or parts.tier):
        return clips, []
    tiers = [name or parts.tier for name in (column.texts() if column else [""] * len(paths))]
    grids = [_textgrid(path, named, row) if tiers[row] else "" for row, path in enumerate(paths)]
    read: dict[tuple[str, str | None], list[Interval] | str] = {}
    for grid, tier in dict.fromkeys(zip(grids, tiers, strict=True)):
        try:
            read[grid, tier] = read_tier(grid, tier) if tier else ""
        except UserError as error:
            read[grid, tier] = str(error)
    for name in () if parts.tier_text else filter(None, dict.fromkeys(tiers)):
        own = (each for (_, tier), each in read.items() if tier == name and isinstance(each, list))
        require_one_speaker(name, (interval for each in own for interval in each))
    found = (read[key] for key in zip(grids, tiers, strict=True))
    clips = [
        replace(clip, fault=each) if isinstance(each, str) else _within(clip, each, parts.tier_text)
        for clip, each in zip(clips, found, strict=True)
    ]
    return clips, list(filter(None, dict.fromkeys(grids)))


def _spans(find: Find, count: int) -> list[tuple[float, float]]:
    first, last = find(START), find(END)
    length = find(DURATION) if first and not last else None
    if not (bound := first or last):
        return [(0, -1)] * count
    if not (first and (ending := last or length)):
        raise bound.fault(0, "a part of a recording needs a start and an end; add or rename one")
    spans = []
    times = first.parsed(_seconds, _OR_RENAME), ending.parsed(_seconds, _OR_RENAME)
    for row, (start, end) in enumerate(zip(*times, strict=True)):
        start = max(start, 0)
        end += start if length and end >= 0 else 0
        if 0 <= end <= start:
            raise ending.fault(row, f"the end must follow the start; {_OR_RENAME}")
        spans.append((start, end))
    return spans


def _seconds(text: str) -> float:
    """-1 if there is no time."""
    if text in ("", "-1", "-1.0"):
        return -1
    with suppress(ValueError):
        fields = [float(field) for field in text.replace(",", ".").split(":")[::-1]]
        if len(fields) <= 3 and all(0 <= field < math.inf for field in fields):
            return sum(field * 60**place for place, field in enumerate(fields))
    raise ValueError("a time is in seconds, as 75.5 or 1:15.5")


def _channels(column: Column | None, count: int) -> list[str]:
    """A column of other words alone, such as phone and studio, is about something else."""
    if not column or not any(map(_is_channel, set(column.cells))):
        return [""] * count
    return column.parsed(parse_channel, _OR_RENAME)


def _is_channel(text: str) -> bool:
    with suppress(ValueError):
        return text.strip() == "0" or bool(parse_channel(text))
    return False


def _textgrid(recording: str, column: Column | None, row: int) -> str:
    if not column or not (name := column.cells[row].strip()):
        return textgrid_of(recording)
    folders = os.path.dirname(column.places[row][0]), os.path.dirname(recording)
    paths = [os.path.join(folder, name) for folder in folders]
    return next(filter(os.path.isfile, paths), paths[0])


def _within(clip: Clip, intervals: list[Interval], text: str | None) -> Clip:
    last = math.inf if clip.end < 0 else clip.end
    turns = ((max(start, clip.start), min(end, last)) for start, end in turns_of(intervals, text))
    return replace(clip, turns=tuple((start, end) for start, end in turns if start < end))
