"""A model's answers, scores and report for a corpus of the user's."""

import shutil
from collections.abc import Mapping
from functools import cached_property, partial
from itertools import compress
from pathlib import Path

import numpy as np

from pyfeat.audio import read_clip
from pyfeat.corpus.datadir import DataDir
from pyfeat.corpus.sets import describe_sets
from pyfeat.corpus.tables import write_table
from pyfeat.corpus.traits import Trait, with_derived
from pyfeat.errors import UserError, some
from pyfeat.frontend.streams import ERROR, OK
from pyfeat.tsv import read_tsv, write_tsv
from pynnet.prediction.model import Heard, Model, stacked_estimates
from pynnet.prediction.recordings import are_among, read_marks
from pynnet.prediction.rows import coverage_text
from pynnet.report import corpus, mistakes, scores
from pynnet.report.blocks import Section
from pynnet.report.evidence import Evidence
from pynnet.report.page import Heading, on_mistakes, write_report
from pynnet.scoring.majority import majority_answers
from pynnet.scoring.results import COLUMNS, score_rows
from pynnet.scoring.summary import SYNTHETIC, write_summaries
from pynnet.systems.answers import Answers
from pynnet.systems.contract import Examples
from pynnet.systems.specs import BEST

CONSTANT = "constant"
COMMAND = "voxage evaluate --model DIR --work DIR CORPUS"


class Evaluation:
    def __init__(self, model: Model, folder: Path, data: DataDir) -> None:
        self._manifest, self._marks, self._data = model.manifest, read_marks(folder), data
        self._traits = {trait.name: self._widened(trait) for trait in model.manifest.traits}
        labels = with_derived(data.labels, self._traits)
        if not any(labels.values()):
            names = [trait.name for trait in self._traits.values() if not trait.source]
            raise UserError(
                f"the corpus has no labels for {' or '.join(names)}; add such a column, or "
                f"spk2{names[0]}"
            )
        labels = {**data.labels, **labels}
        self._test = Examples(list(data.speakers), {}, data.speakers, labels, units=data.units)
        frontend = model.manifest.frontend
        utts = sorted(data.speakers, key=lambda utt: data.clip(utt).source)
        read = partial(read_clip, rate=frontend.sample_rate, highest_hz=frontend.high_hz)
        heard = dict(zip(utts, model.hear(partial(read, data.clip(u)) for u in utts), strict=True))
        self.heard: Mapping[str, Heard] = {utt: heard[utt] for utt in data.speakers}

    @cached_property
    def shared(self) -> list[str]:
        """The utterances that the model was trained or tuned on."""
        marks = {utt: heard.mark for utt, heard in self.heard.items() if heard.mark is not None}
        if self._marks is None:
            return []
        return list(compress(marks, are_among(list(marks.values()), self._marks)))

    @property
    def warning(self) -> str:
        if self._marks is None:
            return "This model does not record its training data, so the corpus may hold some."
        return bool(self.shared) * (
            f"The corpus shares {len(self.shared)} of its {len(self.heard)} recordings with the "
            f"model's training data ({some(self.shared)}), so these scores are too good."
        )

    def write(self, exp: Path, title: str) -> None:
        statuses = {utt: heard.status for utt, heard in self.heard.items()}
        if OK not in statuses.values():
            utt, first = next(iter(self.heard.items()))
            source = self._data.clip(utt).source
            raise UserError(f"no recording gave an answer; {source}: {first.reason}")
        shutil.rmtree(exp / "report", ignore_errors=True)
        self._write_lists(exp)
        of_ok = stacked_estimates(list(self.heard.values()))
        padded = {name: self._padded(name, rows) for name, rows in of_ok.items()}
        answers = {
            BEST: Answers.of(self._data.speakers, statuses, padded),
            CONSTANT: majority_answers(self._test, self._traits),
        }
        answers[BEST].write(exp / "systems" / BEST / "test.tsv", self._traits)
        found = (
            {"system": system, "set": "test", **row}
            for system, each in answers.items()
            for row in score_rows(each, self._test.labels, self._traits, self._data.units)
        )
        write_tsv(exp / "results.tsv", COLUMNS, found)
        spoken = self._test.where(np.array(list(statuses.values())) == OK)
        method = (
            f"`best` is the model {self._manifest.name}. `constant` always gives this corpus's "
            f"commonest class, or its median. {coverage_text(self._manifest, of_ok, spoken)}"
        )
        sets, synthetic = describe_sets({"test": self._data}), self._manifest.synthetic
        write_summaries(exp, title, COMMAND, f"{sets} {method} {self.warning}".strip(), synthetic)
        heading = Heading(
            title,
            COMMAND,
            sets,
            f"{self.warning} {SYNTHETIC * synthetic}".strip(),
            "The model against a constant answer",
            method.replace("`", ""),
            self._manifest.systems,
        )
        estimates = {name: each.estimates for name, each in answers.items()}
        evidence = Evidence(self._test, estimates, self._traits, {})
        sections = [
            scores.of_results(read_tsv(exp / "results.tsv"), "Scores"),
            *on_mistakes(evidence),
            Section("The corpus", sets, corpus.speakers_by_age(self._test)),
            mistakes.worst_speakers(evidence),
        ]
        write_report(exp, heading, evidence, sections)

    def unreadable(self) -> list[str]:
        return list(compress(self.heard, (h.status == ERROR for h in self.heard.values())))

    def _write_lists(self, exp: Path) -> None:
        statuses = {utt: f"{h.status} {h.reason}".strip() for utt, h in self.heard.items()}
        write_table(exp / "utt2status", statuses)
        (exp / "shared.scp").unlink(missing_ok=True)
        if self.shared:
            write_table(exp / "shared.scp", {u: self._data.clip(u).source for u in self.shared})

    def _widened(self, trait: Trait) -> Trait:
        """With the corpus's classes that the model does not know, and so gets wrong."""
        labels = self._data.labels.get(trait.name, {}) if trait.classes else {}
        unknown = sorted(set(map(str, labels.values())) - set(trait.classes))
        return trait.model_copy(update={"classes": (*trait.classes, *unknown)})

    def _padded(self, name: str, rows: np.ndarray) -> np.ndarray:
        count = len(self._traits[name].classes)
        return np.pad(rows, [(0, 0), (0, count - rows.shape[1])]) if count else rows
