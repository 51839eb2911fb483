"""Common Voice as it is released: per language, validated.tsv beside a folder of clips."""

import csv
from collections import Counter
from pathlib import Path

from pyfeat.corpus.datadir import DataDir
from pyfeat.corpus.traits import AGE, GENDER, Band, Label, label_parser
from pyfeat.errors import UserError

TABLE = "validated.tsv"
SPEAKER_ID_LENGTH = 16  # of a client's 128 hexadecimal digits
_DECADES = "twenties thirties fourties fifties sixties seventies eighties nineties"
_AGES = {name: Band(10 * k, 10 * k + 9) for k, name in enumerate(_DECADES.split(), 2)}
_AGES |= {"forties": _AGES["fourties"], "teens": Band(13, 19)}


def read_language(folder: Path, per_speaker: int | None = None) -> DataDir:
    """Each speaker's first clips. A person has the same id in every language."""
    speakers, recordings = {}, {}
    labels: dict[str, dict[str, Label]] = {GENDER: {}, AGE: {}}
    taken: Counter[str] = Counter()
    with (folder / TABLE).open(encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE, restval="")
        if missing := {"client_id", "path", AGE, GENDER} - set(rows.fieldnames or []):
            raise UserError(f"{folder / TABLE} lacks Common Voice's column {min(missing)}")
        for row in rows:
            speaker = row["client_id"][:SPEAKER_ID_LENGTH]
            taken[speaker] += 1
            if per_speaker and taken[speaker] > per_speaker:
                continue
            utt = f"{speaker}-{Path(row['path']).stem}"
            speakers[utt], recordings[utt] = speaker, str(folder.absolute() / "clips" / row["path"])
            for trait, label in ((GENDER, _gender(row[GENDER])), (AGE, _AGES.get(row[AGE]))):
                if label:
                    labels[trait][utt] = label
    return DataDir(dict(sorted(speakers.items())), recordings, {}, labels)


def _gender(text: str) -> Label | None:
    try:
        return label_parser(GENDER)(text)
    except ValueError:  # later releases offer further answers, such as do_not_wish_to_say
        return None
