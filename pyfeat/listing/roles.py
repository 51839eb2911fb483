"""Which column holds what, by the names that people give them."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from pyfeat.corpus.traits import AGE, GENDER, TRANSCRIPT
from pyfeat.errors import UserError
from pyfeat.listing.columns import Column, Sheet

PATH, SPEAKER, KEY, UTT, SET = "path", "speaker", "speaker key", "utt", "set"
BORN, RECORDED = "born", "recorded"
START, END, DURATION = "start", "end", "duration"
CHANNEL, TIER, TEXTGRID = "channel", "tier", "textgrid"

_ID = "(id|code|no|nr|number|name)?"
_SECONDS = "(time)?(s|secs?|seconds)?"
_PERSON = f"(child|kid|participant|subject|subj|client|talker|actor|pupil|student|person){_ID}"
_PEOPLE = SPEAKER, f"(speaker|spk|spkr){_ID}", f"(child|kid){_ID}", _PERSON
_WHOSE = "(speaker|child|childs|participant|subject)?"
# Of names without case, spaces or punctuation. An earlier pattern wins over a later one.
_NAMES = {
    PATH: (
        PATH,
        "file|filename|filepath|audio|wav",
        "(audio|wav|sound|recording|clip|media|full|rel|relative)(file|name|path|filename|filepath)",
        "recording|clip|sound",
    ),
    SPEAKER: _PEOPLE,
    KEY: (*_PEOPLE, r"(voxceleb\d)?id", "code|name"),  # in a table with a row per speaker
    UTT: ("(utt|utterance)id|utt",),
    SET: ("set|split|subset|partition",),
    GENDER: (GENDER, f"{_WHOSE}(gender|sex)(mf|fm)?"),
    AGE: (
        AGE,
        f"{_WHOSE}age(atrecording)?(in)?(y|yrs?|years|ym|yymm|yearsmonths)?",
        f"{_WHOSE}age(atrecording)?(in)?(mo|mos|months)",
    ),
    BORN: ("born|dob|birth(date|day)?|dateofbirth", "yob|birthyear|yearofbirth"),
    RECORDED: (
        "recorded(on)?|daterecorded|(rec|recording|session|visit|test)date"
        "|dateof(recording|session|visit|test)",
        "date|recordingyear",
    ),
    START: (START, f"(start|begin|onset){_SECONDS}|tmin|xmin"),
    END: (END, f"(end|stop|offset){_SECONDS}|tmax|xmax"),
    DURATION: (f"(duration|dur){_SECONDS}",),
    CHANNEL: (CHANNEL,),
    TIER: (TIER,),
    TEXTGRID: ("textgrid(file|path)?",),
    TRANSCRIPT: ("transcript|transcription", "text|sentence"),
}
ROLES = tuple(role for role in _NAMES if role != KEY)
_ANY_ROLE = re.compile("|".join(name for names in _NAMES.values() for name in names))


@lru_cache(maxsize=4096)
def squeezed(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.lower())


class Roles:
    """`named` gives a role the column of that name, or none."""

    def __init__(self, named: Mapping[str, str | None] = {}) -> None:
        self._named = {role: name and squeezed(name) for role, name in named.items()}

    def rank(self, role: str, name: str) -> int | None:
        """How well a column's name fits the role, from 0; None if it does not."""
        key, own = squeezed(name), self._named.get(SPEAKER if role == KEY else role, "")
        if own and key == own:
            return 0
        if own is None or key in self._named.values():
            return None
        if own and role != KEY:  # the fields of a pattern keep their usual names
            return 1 if key == squeezed(role) else None
        names = _NAMES.get(role) or (re.escape(squeezed(role)), re.escape(squeezed(role)) + _ID)
        return next((k for k, each in enumerate(names, 1) if re.fullmatch(each, key)), None)

    def count(self, names: Iterable[str]) -> int:
        """How many of these have some role, which tells a header from a title."""
        keys = set(map(squeezed, names)) - {""}
        return sum(key in self._named.values() or bool(_ANY_ROLE.fullmatch(key)) for key in keys)

    def find(self, role: str, sheet: Sheet, remedy: str = "") -> Column | None:
        ranked = [(self.rank(role, each.name), each) for each in sheet.columns]
        best = min((rank for rank, _ in ranked if rank is not None), default=-1)
        found = [each for rank, each in ranked if rank == best]
        if len(found) > 1:
            setting = SPEAKER if role == KEY else role
            raise UserError(
                f"{sheet.source}: {' and '.join(each.name for each in found)} may both be the "
                f"{'audio' if role == PATH else setting}; "
                + (remedy or f"name one with the setting layout.columns.{setting}")
            )
        return found[0] if found else None
