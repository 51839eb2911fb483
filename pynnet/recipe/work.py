"""A work folder: where each thing is, and reading what earlier stages wrote."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from pyfeat.corpus.datadir import DataDir, joined, read_data_dir
from pyfeat.corpus.sets import SETS, require_disjoint
from pyfeat.corpus.tables import read_table
from pyfeat.corpus.traits import Trait, describe_traits, merged_labels, with_derived
from pyfeat.encoders.settings import ENCODER_FOLDER
from pyfeat.errors import UserError, some
from pyfeat.frontend.speech_streams import SPEECH_STREAMS, copy_of
from pyfeat.frontend.streams import FRAME_STREAMS, OK
from pyfeat.kaldi.archives import Stream
from pyfeat.tsv import read_tsv
from pynnet.recipe.settings import Settings
from pynnet.systems.answers import Answers
from pynnet.systems.contract import Examples
from pynnet.systems.specs import BEST
from pynnet.systems.stream_names import is_own, publisher_of

POOLED = ("train", "dev")  # what folds divide


def _is_shared(stream: str) -> bool:
    """Nothing that is fitted goes into these, so all folds read the same files."""
    return copy_of(stream)[0] in (*FRAME_STREAMS, *SPEECH_STREAMS) or is_own(stream)


class Work:
    """The run's own models and answers or, with `fold`, those of one fold.

    A fold has two sets: its own speakers as dev, and the other folds' as train.
    """

    def __init__(self, root: Path, fold: int = 0) -> None:
        self.root, self.fold = root, fold
        self.exp = root / "exp"
        self.models = self.exp / "folds" / str(fold) if fold else self.exp
        self.set_names = POOLED if fold else SETS
        self.settings_file = self.exp / "settings.json"
        self.folds_file = self.exp / "spk2fold"
        self.extractor_file = self.models / "extractor" / "final.ie"
        self.encoder_folder = self.exp / ENCODER_FOLDER
        self.winners_file = self.system(BEST) / "winners.tsv"
        self.results_file = self.exp / "results.tsv"
        self.pitch_file = self.exp / "utt2pitch"
        self.precision_file = self.exp / "precision"
        self.seeds_file = self.exp / "seeds.tsv"

    @classmethod
    def existing(cls, folder: str) -> "Work":
        if not (work := cls(Path(folder).expanduser().resolve())).settings_file.exists():
            raise UserError(f"{folder} is no work folder; name the one that run.sh had as --work")
        return work

    @cached_property
    def settings(self) -> Settings:
        return Settings.model_validate_json(self.settings_file.read_bytes())

    @cached_property
    def sets(self) -> dict[str, DataDir]:
        """The data directories, checked at every use, since users do edit them."""
        sets = {name: read_data_dir(self.data(name), self.settings.traits) for name in SETS}
        require_disjoint(sets)
        return sets

    @cached_property
    def traits(self) -> dict[str, Trait]:
        labels = merged_labels(data.labels for data in self.sets.values())
        return describe_traits(labels, self.settings.age_groups)

    @property
    def is_refit(self) -> bool:
        """With folds, the run's own models learn from train and dev, and choose nothing."""
        return bool(self.settings.folds) and not self.fold

    @property
    def folds(self) -> list["Work"]:
        return [Work(self.root, number + 1) for number in range(self.settings.folds)]

    def sets_in(self, part: str) -> Sequence[str]:
        """The sets whose utterances a system learns from (train), or answers for (dev, test)."""
        return POOLED if self.is_refit and part in POOLED else [part]

    @property
    def ubm_file(self) -> Path:
        full = self.models / "ubm" / "final.ubm"
        return full if full.exists() else full.with_suffix(".dubm")

    def moments_file(self, name: str) -> Path:
        return self.models / "statistics" / name / "moments.npy"

    def data(self, name: str) -> Path:
        return self.root / "data" / name

    def system(self, name: str) -> Path:
        return self.models / "systems" / name

    def feature_parts(self, name: str) -> Path:
        return self.exp / "feature_parts" / name

    def features(self, name: str) -> Path:
        return self.exp / "features" / name

    def stream_parts(self, stream: str, name: str) -> Path:
        return self.exp / "stream_parts" / stream / name

    def sets_with(self, stream: str) -> Sequence[str]:
        """Distorted copies are for training alone."""
        return POOLED if copy_of(stream)[1] else SETS

    def scp(self, stream: str, name: str) -> Path:
        if system := publisher_of(stream):  # one file for all sets
            return self.system(system) / "frames.scp"
        if stream in FRAME_STREAMS:
            return self.features(name) / f"{stream}.scp"
        if is_own(stream):
            return self.exp / "own_features" / name / f"{stream}.scp"
        folder = self.exp if _is_shared(stream) else self.models
        return folder / {"ivector": "ivectors"}.get(stream, stream) / name / f"{stream}.scp"

    def stream(self, stream: str, *names: str) -> Stream:
        if self.fold and _is_shared(stream):
            kept = {utt for name in names for utt in self._speakers(name)}
            return Stream(*(self.scp(stream, name) for name in POOLED), only=kept)
        return Stream(*dict.fromkeys(self.scp(stream, name) for name in names))

    def utterance_table(self, table: str, part: str) -> dict[str, str]:
        """One of stage 1's tables, such as utt2status, for the utterances of `part`."""
        paths = (self.features(name) / table for name in self._stored_in(part))
        rows = {utt: text for path in paths for utt, text in read_table(path, str).items()}
        return {utt: rows[utt] for utt in self._speakers(part)} if self.fold else rows

    def lengths(self, part: str) -> dict[str, int]:
        """Each utterance's frames of speech."""
        rows = self.utterance_table("utt2speech_frames", part)
        return {utt: int(text) for utt, text in rows.items()}

    def statuses(self, part: str) -> dict[str, str]:
        rows = self.utterance_table("utt2status", part)
        return {utt: text.split()[0] for utt, text in rows.items()}

    def examples(self, part: str, streams: Sequence[str] = (), all_utts: bool = False) -> Examples:
        """The utterances of train, dev or test that hold speech, or all of them."""
        speakers, statuses = self._speakers(part), self.statuses(part)
        utts = [utt for utt in speakers if all_utts or statuses[utt] == OK]
        opened = {stream: self.stream(stream, *self.sets_in(part)) for stream in streams}
        for stream, rows in opened.items():
            if missing := set(utts) - set(rows):
                raise UserError(f"{self.scp(stream, part)} lacks {some(missing)}")
        data = self._directory(part)
        labels = with_derived(data.labels, self.traits)
        return Examples(utts, opened, speakers, labels, units=data.units)

    def answers(self, system: str, part: str) -> Answers:
        return Answers.read(self.system(system) / f"{part}.tsv", self.traits)

    def write_answers(self, system: str, part: str, answers: Answers) -> None:
        answers.write(self.system(system) / f"{part}.tsv", self.traits)

    def winners(self) -> dict[str, str]:
        """The system from which `best` takes each trait."""
        return {row["trait"]: row["system"] for row in self._winning_rows()}

    def scales(self) -> dict[str, float]:
        """By which `best` calibrates each trait's probabilities; format 1 had none."""
        return {row["trait"]: float(row.get("scale", 1)) for row in self._winning_rows()}

    def is_trained(self, system: str) -> bool:
        """False for a system that was left out, as the corpus has no labels for it."""
        return (self.system(system) / "dev.tsv").exists()

    def trained_systems(self) -> list[str]:
        return list(filter(self.is_trained, self.settings.systems))

    def _winning_rows(self) -> list[dict[str, str]]:
        """Release 0.2.0 also chose for `minor` where no speaker is known to be one."""
        return [row for row in read_tsv(self.winners_file) if row["trait"] in self.traits]

    def _stored_in(self, part: str) -> Sequence[str]:
        return POOLED if self.fold else self.sets_in(part)

    def _directory(self, part: str) -> DataDir:
        return joined([self.sets[name] for name in self._stored_in(part)])

    def _speakers(self, part: str) -> dict[str, str]:
        speakers = dict(self._directory(part).speakers)
        if not self.fold:
            return speakers
        folds = read_table(self.folds_file, int)
        return {u: s for u, s in speakers.items() if (folds[s] == self.fold) == (part == "dev")}
