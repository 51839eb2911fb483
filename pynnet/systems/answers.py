"""A system's answers for one set, and their table: utt speaker status TRAIT TRAIT:CLASS ..."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pyfeat.corpus.traits import Trait
from pyfeat.errors import UserError
from pyfeat.frontend.streams import OK
from pyfeat.tsv import read_header, read_tsv, write_tsv
from pynnet.systems.contract import Estimates


@dataclass(frozen=True)
class Answers:
    speakers: Mapping[str, str]  # by utterance, in the order of the rows
    statuses: Mapping[str, str]
    estimates: Estimates

    @classmethod
    def of(
        cls, speakers: Mapping[str, str], statuses: Mapping[str, str], of_ok: Estimates
    ) -> "Answers":
        """From estimates for the `ok` utterances alone."""
        answered = np.array([statuses[utt] == OK for utt in speakers], bool)
        estimates = {}
        for name, rows in of_ok.items():
            estimates[name] = np.full((len(speakers), *rows.shape[1:]), np.nan)
            estimates[name][answered] = rows
        return cls(speakers, statuses, estimates)

    def rows_of(self, utts: Sequence[str]) -> Estimates:
        places = {utt: place for place, utt in enumerate(self.speakers)}
        chosen = np.array([places[utt] for utt in utts], int)
        return {name: rows[chosen] for name, rows in self.estimates.items()}

    def write(self, path: Path, traits: Mapping[str, Trait]) -> None:
        predicted = [trait for trait in traits.values() if trait.name in self.estimates]
        rows = []
        for index, (utt, speaker) in enumerate(self.speakers.items()):
            row: dict[str, object] = {"utt": utt, "speaker": speaker, "status": self.statuses[utt]}
            for trait in predicted if self.statuses[utt] == OK else []:
                estimate = self.estimates[trait.name][index]
                row[trait.name] = answer(trait, estimate)
                row |= zip(_class_columns(trait), estimate.ravel().tolist(), strict=False)
            rows.append(row)
        columns = [name for trait in predicted for name in (trait.name, *_class_columns(trait))]
        write_tsv(path, ["utt", "speaker", "status", *columns], rows)

    @classmethod
    def read(cls, path: Path, traits: Mapping[str, Trait]) -> "Answers":
        rows = read_tsv(path)
        header = read_header(path)
        estimates = {}
        for name, trait in traits.items():
            if name in header:
                columns = _class_columns(trait) or [name]
                if [key for key in header if key.startswith(f"{name}:")] != _class_columns(trait):
                    raise UserError(f"{path} has other classes of {name} than this work folder")
                values = np.array([[float(row[key] or "nan") for key in columns] for row in rows])
                estimates[name] = values.reshape((-1, len(columns)) if trait.classes else -1)
        speakers, statuses = (
            {row["utt"]: row[key] for row in rows} for key in ("speaker", "status")
        )
        return cls(speakers, statuses, estimates)


def answer(trait: Trait, estimate: np.ndarray) -> str | float:
    return trait.classes[estimate.argmax()] if trait.classes else float(estimate)


def _class_columns(trait: Trait) -> list[str]:
    return [f"{trait.name}:{name}" for name in trait.classes]
