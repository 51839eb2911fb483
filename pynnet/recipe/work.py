"""A work folder: where each thing is, and reading what earlier stages wrote."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from pyfeat.corpus.datadir import DataDir, read_data_dir
from pyfeat.corpus.sets import SETS, require_disjoint
from pyfeat.corpus.tables import read_table
from pyfeat.corpus.traits import Trait, describe_traits, merged_labels, with_derived
from pyfeat.errors import UserError, some
from pyfeat.frontend.streams import FRAME_STREAMS, OK
from pyfeat.kaldi.archives import Stream
from pynnet.recipe.settings import Settings
from pynnet.systems.answers import Answers
from pynnet.systems.contract import Examples
from pynnet.systems.specs import BEST


class Work:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.exp = root / "exp"
        self.settings_file = self.exp / "settings.json"
        self.extractor_file = self.exp / "extractor" / "final.ie"
        self.moments_file = self.exp / "statistics" / "train" / "moments.npy"
        self.winners_file = self.system(BEST) / "winners.tsv"
        self.results_file = self.exp / "results.tsv"

    @cached_property
    def settings(self) -> Settings:
        return Settings.model_validate_json(self.settings_file.read_bytes())

    @cached_property
    def sets(self) -> dict[str, DataDir]:
        """Checked at every use, since users do edit data directories."""
        sets = {name: read_data_dir(self.data(name), self.settings.traits) for name in SETS}
        require_disjoint(sets)
        return sets

    @cached_property
    def traits(self) -> dict[str, Trait]:
        labels = merged_labels(data.labels for data in self.sets.values())
        return describe_traits(labels, self.settings.age_groups)

    @property
    def ubm_file(self) -> Path:
        full = self.exp / "ubm" / "final.ubm"
        return full if full.exists() else full.with_suffix(".dubm")

    def data(self, name: str) -> Path:
        return self.root / "data" / name

    def system(self, name: str) -> Path:
        return self.exp / "systems" / name

    def feature_parts(self, name: str) -> Path:
        return self.exp / "feature_parts" / name

    def features(self, name: str) -> Path:
        return self.exp / "features" / name

    def scp(self, stream: str, name: str) -> Path:
        if stream in FRAME_STREAMS:
            return self.features(name) / f"{stream}.scp"
        return self.exp / {"ivector": "ivectors"}.get(stream, stream) / name / f"{stream}.scp"

    def stream(self, stream: str, name: str) -> Stream:
        return Stream(self.scp(stream, name))

    def statuses(self, name: str) -> dict[str, str]:
        return read_table(self.features(name) / "utt2status", lambda text: text.split()[0])

    def examples(self, name: str, streams: Sequence[str] = (), all_utts: bool = False) -> Examples:
        """The set's utterances that hold speech, or all of them."""
        data, statuses = self.sets[name], self.statuses(name)
        utts = [utt for utt in data.speakers if all_utts or statuses[utt] == OK]
        opened = {stream: self.stream(stream, name) for stream in streams}
        for stream, rows in opened.items():
            if missing := set(utts) - set(rows):
                raise UserError(f"{self.scp(stream, name)} lacks {some(missing)}")
        return Examples(utts, opened, data.speakers, with_derived(data.labels, self.traits))

    def answers(self, system: str, name: str) -> Answers:
        return Answers.read(self.system(system) / f"{name}.tsv", self.traits)

    def write_answers(self, system: str, name: str, answers: Answers) -> None:
        answers.write(self.system(system) / f"{name}.tsv", self.traits)

    def trained_systems(self) -> list[str]:
        """The chosen systems, less those that the corpus has no labels for."""
        return [name for name in self.settings.systems if (self.system(name) / "test.tsv").exists()]
