"""Who is who: ids as people type them, and each recording's row in a table of speakers."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache

from pyfeat.errors import UserError, some
from pyfeat.listing.columns import Column, Sheet, place_text
from pyfeat.listing.folders import folded
from pyfeat.listing.roles import squeezed


@lru_cache(maxsize=1 << 16)
def id_key(text: str) -> str:
    """The same for Anna and anna, and for 007, 7 and 7.0, which spreadsheets turn into another."""
    key = _word(folded(text))
    number = re.fullmatch(r"(\d+)([.,]0+)?", key)
    return (number[1].lstrip("0") or "0") if number else key


def _word(text: str) -> str:
    """Without the characters that cannot be seen, which pasting leaves behind."""
    return "".join(filter(str.isprintable, "_".join(text.split())))


def one_spelling(texts: Sequence[str]) -> list[str]:
    """Each id as one word, which is the same for all its spellings."""
    spellings = {id_key(text): _word(text) for text in sorted(set(texts), reverse=True)}
    return [spellings[id_key(text)] for text in texts]


def speakers_in_names(paths: Sequence[str], ids: Column) -> list[str]:
    """Of each path, the folder or the start of the name that is one of these ids, if any is."""
    known = {id_key(text): text for text in ids.texts() if text}
    speakers = []
    for path in paths:
        *folders, name = os.path.splitext(path)[0].split(os.sep)
        starts = [name[: cut.start()] for cut in re.finditer(r"[-_. ]|$", name)]
        longest = [key for key in map(id_key, starts) if key in known][-1:]
        found = {key for key in (*map(id_key, folders), *longest) if key in known}
        if len(found) > 1:
            raise UserError(
                f"{path} may be of the speaker {' or '.join(sorted(found))}; say where "
                "its name has the speaker with the setting layout.pattern, as '{speaker}/*.wav'"
            )
        speakers.append(known[found.pop()] if found else "")
    # A few matches are chance, such as folders that are numbered by visit.
    return speakers if 2 * len(set(speakers) - {""}) >= len(known) else [""] * len(paths)


def rows_of_speakers(
    speakers: Sequence[str], beside: Sequence[Column], table: Sheet, ids: Column
) -> list[int | None]:
    """A speaker with several rows, as one per visit, is matched by the columns that both have."""
    rows: dict[str, list[int]] = defaultdict(list)
    for row, key in enumerate(map(id_key, ids.texts())):
        rows[key].append(row)
    keys = _keys_in(rows, speakers)
    if not any(keys.values()):
        raise UserError(
            f"{table.source} has the speakers {some(rows)}, but the recordings are of "
            f"{some(keys)}; spell them alike, or set layout.columns.speaker or layout.pattern"
        )
    theirs = {squeezed(each.name): each for each in table.columns if each is not ids}
    shared = [
        (each, theirs[squeezed(each.name)]) for each in beside if squeezed(each.name) in theirs
    ]
    found: dict[tuple[str, ...], int | None] = {}
    marks = zip(speakers, *(map(id_key, own.cells) for own, _ in shared), strict=True)
    for mark in (listed := list(marks)):
        if mark in found:
            continue
        own_rows = _distinct(table, ids, rows[keys[mark[0]]] if keys[mark[0]] else [])
        if own_rows[1:]:
            own_rows = [
                row
                for row in own_rows
                if mark[1:] == tuple(id_key(c.cells[row]) for _, c in shared)
            ]
        if own_rows[1:]:
            raise ids.fault(
                own_rows[1],
                f"{place_text(ids.places[own_rows[0]])} says otherwise of this speaker; keep one, "
                "or give both tables a column that tells them apart, such as visit",
            )
        found[mark] = own_rows[0] if own_rows else None
    return [found[mark] for mark in listed]


def _keys_in(rows: Mapping[str, list[int]], speakers: Sequence[str]) -> dict[str, str]:
    """If no id is in the table, p225 is taken for 225, as long as the numbers tell all apart."""
    keys = {speaker: id_key(speaker) for speaker in speakers}
    if not rows.keys() & set(keys.values()):
        ours, theirs = ({_number(key): key for key in each} for each in (keys.values(), rows))
        if len(ours) == len(set(keys.values())) and len(theirs) == len(rows):
            keys = {speaker: theirs.get(_number(key), "") for speaker, key in keys.items()}
    return {speaker: key if key in rows else "" for speaker, key in keys.items()}


def _number(key: str) -> str:
    match = re.fullmatch(r"\D*(\d+)", key)
    return id_key(match[1]) if match else key


def _distinct(table: Sheet, ids: Column, rows: Sequence[int]) -> list[int]:
    others = [each for each in table.columns if each is not ids]
    firsts = {tuple(id_key(each.cells[row]) for each in others): row for row in reversed(rows)}
    return sorted(firsts.values())
