"""Who is who: ids as people type them, and each recording's row in a table of speakers."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from pyfeat.corpus.traits import is_no_label
from pyfeat.errors import UserError, some
from pyfeat.listing.columns import Column, Sheet, place_text
from pyfeat.listing.folders import folded
from pyfeat.listing.roles import squeezed

SMALL_DIGITS = 3  # ids of no more may as well be the numbers of prompts, visits or days
_SAY_WHERE = (
    "say where names have the speaker with the setting layout.pattern, as '{speaker}/*.wav'"
)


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
    """Each id as one word, which is the same for all its spellings; empty if it means nobody."""
    spellings = {id_key(text): _word(text) for text in sorted(set(texts), reverse=True)}
    nobody = set(filter(is_no_label, spellings)) - {"na", "nan"}  # initials, and a name
    return ["" if key in nobody else spellings[key] for key in map(id_key, texts)]


def speakers_in_names(paths: Sequence[str], ids: Column) -> list[str]:
    """Of each path, the folder or the start of the name that is one of these ids, if any is."""
    known = {id_key(text): text for text in ids.texts() if text}
    keys = []
    for path in paths:
        *folders, name = os.path.splitext(path)[0].split(os.sep)
        starts = [name[: cut.start()] for cut in re.finditer(r"[-_. ]|$", name)]
        longest = [key for key in map(id_key, starts) if key in known][-1:]
        found = {key for key in (*map(id_key, folders), *longest) if key in known}
        if len(found) > 1:
            raise UserError(
                f"{path} may be of the speaker {' or '.join(sorted(found))}; {_SAY_WHERE}"
            )
        keys.append(found.pop() if found else "")
    matched = {path: key for path, key in zip(paths, keys, strict=True) if key}
    are_small = all(k.isdecimal() and len(k) <= SMALL_DIGITS for k in matched.values())
    if matched and are_small and _may_be_chance(paths, matched, known):
        path, key = next(iter(matched.items()))
        raise UserError(f"the {key} in {path} may be a speaker, or another number; {_SAY_WHERE}")
    return [known.get(key, "") for key in keys]


def _may_be_chance(paths: Sequence[str], matched: Mapping[str, str], ids: Collection[str]) -> bool:
    """If few ids are found, other numbers fit as well, or each id is in many of many folders."""
    places = defaultdict(set)
    for path in paths:
        for place, number in enumerate(re.findall(r"\d+", os.path.splitext(path)[0])[::-1]):
            places[place].add(id_key(number))
    fitting = sum(2 * len(numbers.intersection(ids)) >= len(ids) for numbers in places.values())
    found = set(matched.values())
    homes = {(key, os.path.dirname(path)) for path, key in matched.items()}
    folders = {folder for _, folder in homes}
    is_spread = 2 * len(folders) >= len(ids) and len(homes) > 2 * len(folders)
    return 2 * len(found) < len(ids) or fitting > 1 or is_spread


class Joined(NamedTuple):
    sheet: Sheet  # with a row per recording
    matched_by: list[str]  # further columns
    unused: list[int]  # the first row of each speaker who has no recording


def join_speakers(
    speakers: Sequence[str], beside: Sequence[Column], table: Sheet, ids: Column
) -> Joined:
    """If speakers have several rows, as one per visit, the columns that both have must match too.

    A visit without a row gets only the columns that differ for no speaker.
    """
    rows: dict[str, list[int]] = defaultdict(list)
    for row, key in enumerate(map(id_key, ids.texts())):
        rows[key].append(row)
    keys = _keys_in(rows, speakers)
    if not (heard := set(keys.values()) - {""}):
        raise UserError(
            f"{table.source} has the speakers {some(rows)}, but the recordings are of "
            f"{some(keys)}; spell them alike, or set layout.columns.speaker or layout.pattern"
        )
    several = [rows[key] for key in heard if rows[key][1:]]
    varying = [
        column
        for column in table.columns
        if column is not ids
        and any(len({id_key(column.cells[k]) for k in own}) > 1 for own in several)
    ]
    ours = {squeezed(column.name): column for column in beside}
    shared = [column for column in varying if squeezed(column.name) in ours]
    visits: dict[tuple[str, ...], int] = {}
    for key, row in [(k, row) for k in sorted(heard) for row in rows[k]]:
        first = visits.setdefault((key, *(id_key(each.cells[row]) for each in shared)), row)
        if any(id_key(each.cells[first]) != id_key(each.cells[row]) for each in varying):
            raise ids.fault(
                row,
                f"{place_text(ids.places[first])} says otherwise of this speaker; keep one, "
                "or give both tables a column that tells them apart, such as visit",
            )
    own_keys = [keys[speaker] for speaker in speakers]
    marks = zip(own_keys, *(map(id_key, ours[squeezed(k.name)].cells) for k in shared), strict=True)
    always = table.take([rows[key][0] if key else None for key in own_keys])
    at_visit = table.take(list(map(visits.get, marks))) if varying else always
    columns = [
        (at_visit if any(column is each for each in varying) else always).columns[place]
        for place, column in enumerate(table.columns)
    ]
    unused = [own[0] for key, own in rows.items() if key and key not in heard]
    return Joined(Sheet(table.source, columns, always.places), [k.name for k in shared], unused)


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
