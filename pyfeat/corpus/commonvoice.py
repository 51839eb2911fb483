"""Common Voice as it is released: per language, validated.tsv beside a folder of clips."""

import csv
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path

from pydantic import Field

from pyfeat.corpus.datadir import DataDir
from pyfeat.corpus.traits import AGE, GENDER, TRANSCRIPT, Band, Label, label_parser
from pyfeat.errors import UserError, some
from pyfeat.listing.columns import column_key
from pyfeat.listing.roles import PATH, Roles
from pyfeat.listing.sheets import HEAD_LENGTH, find_header
from pyfeat.progress import note
from pyfeat.schema import Names, Schema

TABLE = "validated.tsv"
LANGUAGE, ACCENT = "language", "accent"
SPEAKER_ID_LENGTH = 16  # of a client's 128 hexadecimal digits
_DECADES = "twenties thirties fourties fifties sixties seventies eighties nineties"
_AGES = {name: Band(10 * k, 10 * k + 9) for k, name in enumerate(_DECADES.split(), 2)}
_AGES |= {"forties": _AGES["fourties"], "teens": Band(13, 19)}
_NO_GENDER = {"do_not_wish_to_say", "transgender", "intersex"}
# Early releases have codes for English accents, and later ones these names.
_ACCENTS = {
    "united states english": "us",
    "england english": "england",
    "australian english": "australia",
    "canadian english": "canada",
    "india and south asia (india, pakistan, sri lanka)": "indian",
    "irish english": "ireland",
    "new zealand english": "newzealand",
    "scottish english": "scotland",
    "southern african (south africa, zimbabwe, namibia)": "african",
    "welsh english": "wales",
    "filipino": "philippines",
    "hong kong english": "hongkong",
    "malaysian english": "malaysia",
    "singaporean english": "singapore",
}
_FIRST_ACCENT = re.compile(r"(?:\([^)]*\)|[^,|])*")


class CommonVoiceSettings(Schema):
    languages: Names = []  # noqa: RUF012 (all, if none is named)
    clips_per_speaker: int | None = Field(default=None, ge=1)  # in each language
    min_speakers: int = Field(default=1, ge=1)  # of a language or accent, for it to be a class


def language_folders(root: Path) -> dict[str, Path]:
    """Of one language's folder, a release's, or one that holds a release."""
    for pattern in (TABLE, f"*/{TABLE}", f"*/*/{TABLE}"):
        if folders := [table.parent for table in sorted(root.glob(pattern))]:
            if len({folder.name for folder in folders}) < len(folders):
                raise UserError(f"{root} holds several releases, which share speakers; name one")
            return {folder.name: folder for folder in folders}
    return {}


def read_language(
    folder: Path, traits: Iterable[str] = (GENDER, AGE), per_speaker: int | None = None
) -> DataDir:
    """Each speaker's first clips, labelled ones first. An id is the same in every language."""
    kept: dict[str, dict[str, tuple[str, dict[str, Label | None]]]] = {}
    unknown: set[str] = set()
    for row in _rows(folder / TABLE):
        own, name = kept.setdefault(row["client_id"][:SPEAKER_ID_LENGTH], {}), row["path"]
        stem, suffix = os.path.splitext(os.path.basename(name))
        if stem in own:
            continue
        if per_speaker and len(own) >= per_speaker:
            bare = [key for key, (_, found) in own.items() if not (found[GENDER] or found[AGE])]
            if not (bare and (row[GENDER] or row[AGE])):
                continue
            del own[bare[-1]]
        # The first releases leave out the suffix.
        own[stem] = name + ".mp3" * (not suffix), _labels(row, folder, unknown)
    if unknown:
        note(f"{folder / TABLE}: {some(unknown)} is not understood, and counts as no label")
    speakers, recordings, clips = {}, {}, folder.absolute() / "clips"
    labels: dict[str, dict[str, Label]] = {trait: {} for trait in traits}
    for speaker, own in kept.items():
        for stem, (name, found) in own.items():
            utt = "_".join(f"{speaker}-{stem}".split())
            speakers[utt], recordings[utt] = speaker, os.path.join(clips, name)
            for trait, table in labels.items():
                if label := found.get(trait):
                    table[utt] = label
    if not speakers:
        note(f"{folder / TABLE} lists no clips")
    return DataDir(dict(sorted(speakers.items())), recordings, {}, labels)


def _rows(path: Path) -> Iterator[dict[str, str]]:
    """One at a time, as a language may have millions. Releases never quote; spreadsheets do."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            if not (found := find_header(file.read(HEAD_LENGTH), PATH, Roles())):
                raise UserError(f"{path} lacks Common Voice's column path")
            separator, above = found
            file.seek(0)
            lines = enumerate(file, 1)
            header = _cells(next(islice(lines, above, None))[1], separator, 0)
            keys = [{"accents": ACCENT}.get(key, key) for key in map(column_key, header)]
            if missing := {"client_id", "path", AGE, GENDER} - set(keys):
                raise UserError(f"{path} lacks Common Voice's column {min(missing)}")
            for number, line in lines:
                if not any(cells := _cells(line, separator, len(keys))):
                    continue
                row = dict(zip(keys, cells + [""] * len(keys), strict=False))
                if any(cells[len(keys) :]) or not row["path"] or len(row["client_id"].split()) != 1:
                    raise UserError(
                        f"{path}, line {number}: expected a client_id, a path and no more cells "
                        "than the header has; mend or remove it"
                    )
                yield row
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text; save it as UTF-8") from None


def _cells(line: str, separator: str, count: int) -> list[str]:
    cells = line.split(separator)
    if '"' in line and (separator != "\t" or line.startswith('"') or len(cells) > count):
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _labels(row: Mapping[str, str], folder: Path, unknown: set[str]) -> dict[str, Label | None]:
    found: dict[str, Label | None] = {}
    for trait in (GENDER, AGE):
        text = row[trait].lower()
        try:
            known = _AGES.get(text) if trait == AGE else None
            found[trait] = None if text in _NO_GENDER else known or label_parser(trait)(text)
        except ValueError:
            found[trait] = None
            unknown.add(f"the {trait} {text!r}")
    first = _FIRST_ACCENT.match(row.get(ACCENT, "").strip('"').lower())
    accent = first[0].strip() if first else ""
    return found | {
        ACCENT: None if accent == "other" else label_parser(ACCENT)(_ACCENTS.get(accent, accent)),
        LANGUAGE: (row.get("locale") or folder.resolve().name).lower(),
        TRANSCRIPT: row.get("sentence"),
    }
