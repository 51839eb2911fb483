"""One speaker's turns, from a tier of the Praat TextGrid beside a recording."""

import os
from collections import Counter
from collections.abc import Iterable

from pyfeat.errors import UserError, some

type Interval = tuple[float, float, str]

SUFFIXES = (".TextGrid", ".textgrid", ".Textgrid", ".TEXTGRID")
ANY_TEXT = "any"
MAX_BYTES = 100_000_000
FEW_TEXTS = 4
_WHO = {"adult", "child", "chi", "mot", "fat", "inv", "parent", "teacher", "interviewer", "silent"}
_PAUSES = {"", "sil", "<sil>", "sp"}  # as forced aligners write them


def textgrid_of(recording: str) -> str:
    paths = [os.path.splitext(recording)[0] + suffix for suffix in SUFFIXES]
    return next(filter(os.path.isfile, paths), paths[0])


def read_tier(path: str, name: str) -> list[Interval]:
    """The intervals that have a text, which is in lower case."""
    from praatio import textgrid  # slow to import
    from praatio.data_classes.interval_tier import IntervalTier

    if not os.path.isfile(path):
        raise UserError(f"its TextGrid {path} is missing")
    if os.path.getsize(path) > MAX_BYTES:
        raise UserError(f"{path} is over the limit of {MAX_BYTES:,} bytes")
    try:
        grid = textgrid.openTextgrid(path, False, "silence", "rename")
    except Exception as error:  # the library's errors have no narrower class in common
        raise UserError(f"{path} is no whole TextGrid in UTF-8 or UTF-16 ({error})") from None
    tiers = [tier for tier in grid.tiers if isinstance(tier, IntervalTier)]
    if not (found := [each for each in tiers if each.name.strip().lower() == name.lower()]):
        names = some((each.name for each in tiers), 10) or "none"
        raise UserError(f"{path} has no interval tier {name}; it has {names}")
    texts = ((start, end, label.strip().lower()) for start, end, label in found[0].entries)
    return [interval for interval in texts if interval[2] not in _PAUSES]


def require_one_speaker(name: str, intervals: Iterable[Interval]) -> None:
    """A tier whose few texts say who speaks holds the other speakers' turns too."""
    counts = Counter(text for *_, text in intervals)
    is_few = len(counts) <= FEW_TEXTS and max(counts.values(), default=0) > 1
    if len(counts) > 1 and (is_few or len(counts.keys() & _WHO) * 2 >= len(counts)):
        raise UserError(
            f"the tier {name} has the texts {some(counts, FEW_TEXTS)}, which may say who speaks; "
            f"name the one to hear, or {ANY_TEXT}, with layout.tier_text or --tier-text"
        )


def turns_of(intervals: Iterable[Interval], text: str | None) -> list[tuple[float, float]]:
    """Intervals that touch, such as the words of a phrase, are one turn."""
    turns: list[tuple[float, float]] = []
    for start, end, own in intervals:
        if not text or text.lower() in (ANY_TEXT, own):
            turns.append((turns.pop()[0] if turns and turns[-1][1] >= start else start, end))
    return turns
