"""Kaldi data directories: wav.scp, utt2spk, optional segments, and a table per trait."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from pyfeat.audio import Clip
from pyfeat.channels import LOUDEST, MAX_CHANNELS, MIX
from pyfeat.corpus.sources import absolute_sources, files_of
from pyfeat.corpus.tables import one_word, read_table, required, write_table
from pyfeat.corpus.traits import TRANSCRIPT, Label, Labels, label_parser, label_text, merged_labels
from pyfeat.errors import UserError, some
from pyfeat.progress import note

UNITS_TABLE = "spk2split_by"


class Segment(NamedTuple):
    recording: str
    start: float = 0.0
    end: float = -1.0
    channel: str = ""


@dataclass(frozen=True)
class DataDir:
    speakers: Mapping[str, str]  # by utterance, in byte order
    recordings: Mapping[str, str]  # wav.scp
    segments: Mapping[str, Segment]  # empty if each recording is one utterance
    labels: Labels
    # By speaker, if some must stay together in sets, folds and resamples: a name for those that do.
    units: Mapping[str, str] = field(default_factory=dict)

    def segment(self, utt: str) -> Segment:
        return self.segments.get(utt) or Segment(utt)

    def clip(self, utt: str) -> Clip:
        recording, start, end, channel = self.segment(utt)
        source = self.recordings[recording]
        return Clip(source.removesuffix("|"), source.endswith("|"), start, end, channel)

    def unit(self, speaker: str) -> str:
        return self.units.get(speaker, speaker)

    def on_channel(self, channel: str) -> "DataDir":
        """For the utterances that name none."""
        segments = {utt: self.segment(utt) for utt in self.speakers}
        chosen = {utt: s._replace(channel=s.channel or channel) for utt, s in segments.items()}
        return replace(self, segments=chosen) if channel else self

    def files(self) -> list[str]:
        return [file for source in self.recordings.values() for file in files_of(source)]

    def speakers_by_label(self, labels: Mapping[str, Label]) -> Counter[Label]:
        return Counter(label for _, label in {(self.speakers[u], k) for u, k in labels.items()})

    def of_speakers(self, speakers: Collection[str]) -> "DataDir":
        return self.of_utterances({u for u, name in self.speakers.items() if name in speakers})

    def of_utterances(self, utts: Collection[str]) -> "DataDir":
        kept = {utt: speaker for utt, speaker in self.speakers.items() if utt in utts}
        segments = {utt: span for utt, span in self.segments.items() if utt in kept}
        recordings = {span[0] for span in segments.values()} or set(kept)
        return DataDir(
            kept,
            {name: self.recordings[name] for name in sorted(recordings)},
            segments,
            {
                trait: {utt: label for utt, label in labels.items() if utt in kept}
                for trait, labels in self.labels.items()
            },
            {speaker: self.units[speaker] for speaker in kept.values() if speaker in self.units},
        )


def joined(parts: Sequence[DataDir]) -> DataDir:
    """Several directories, whose ids name the same things, as one."""
    speakers = dict(sorted(item for data in parts for item in data.speakers.items()))
    recordings = {name: source for data in parts for name, source in data.recordings.items()}
    if segments := {utt: span for data in parts for utt, span in data.segments.items()}:
        segments = {utt: segments.get(utt) or Segment(utt) for utt in speakers}
    labels = merged_labels(data.labels for data in parts)
    units = {speaker: unit for data in parts for speaker, unit in data.units.items()}
    return DataDir(speakers, recordings, segments, labels, units)


class LeftOut(NamedTuple):
    what: str
    why: str
    is_fault: bool = False  # it should have been read


class Corpus(NamedTuple):
    """What an importer finds: train and any other sets, and every table that it looked for."""

    sets: Mapping[str, DataDir]
    tables: Sequence[Path | str]
    left_out: Sequence[LeftOut] = ()
    understood: Sequence[str] = ()  # lines that say how it was read


def read_corpus(root: Path, folders: Mapping[str, Path], traits: Sequence[str]) -> Corpus:
    """Data directories by set; all but train may be absent."""
    labels = [name for trait in traits for name in _label_tables(trait)]
    names = ("wav.scp", "utt2spk", "segments", "utt2uniq", UNITS_TABLE, *labels)
    roots = root, root.parent, root.parent.parent
    sets = {
        name: _without_copies(read_data_dir(folder, traits, [folder, *roots]), folder / "utt2uniq")
        for name, folder in folders.items()
        if name == "train" or folder.is_dir()
    }
    return Corpus(sets, [folder / name for folder in folders.values() for name in names])


def _without_copies(data: DataDir, utt2uniq: Path) -> DataDir:
    """Kaldi gives perturbed copies new speaker ids, under which a person would cross sets."""
    originals = read_table(utt2uniq, one_word) if utt2uniq.exists() else {}
    copies = {utt for utt in data.speakers if originals.get(utt, utt) != utt}
    if not copies:
        return data
    if len(copies) == len(data.speakers):
        raise UserError(f"{utt2uniq} lists only copies; use the directory that they were made from")
    note(f"{len(copies)} utterances are left out, as {utt2uniq} lists them as perturbed copies")
    return data.of_utterances(set(data.speakers) - copies)


def read_data_dir(folder: Path, traits: Sequence[str], roots: Sequence[Path] = ()) -> DataDir:
    """Read and check the tables. Relative audio paths start at the first root that has them."""
    speakers = dict(sorted(read_table(folder / "utt2spk", one_word).items()))
    recordings = read_table(folder / "wav.scp", required)
    segments = {}
    if (folder / "segments").exists():
        segments = read_table(folder / "segments", _segment)
        _require_same_ids(folder, "segments", segments, speakers)
        if unknown := {span[0] for span in segments.values()} - set(recordings):
            raise UserError(f"{folder}: segments names {some(unknown)}, which wav.scp lacks")
    else:
        _require_same_ids(folder, "wav.scp", recordings, speakers)
    labels = {trait: _read_labels(folder, trait, speakers) for trait in traits}
    units = read_table(folder / UNITS_TABLE, one_word) if (folder / UNITS_TABLE).exists() else {}
    sources = absolute_sources(recordings, [*roots, Path.cwd()])
    return DataDir(speakers, sources, segments, labels, units)


def write_data_dir(folder: Path, data: DataDir) -> None:
    utterances: dict[str, list[str]] = {}
    for utt, speaker in data.speakers.items():
        utterances.setdefault(speaker, []).append(utt)
    write_table(folder / "wav.scp", data.recordings)
    write_table(folder / "utt2spk", data.speakers)
    write_table(folder / "spk2utt", {name: " ".join(utts) for name, utts in utterances.items()})
    if data.segments:
        write_table(folder / "segments", {u: _segment_text(s) for u, s in data.segments.items()})
    if data.units:
        write_table(folder / UNITS_TABLE, {name: data.unit(name) for name in utterances})
    for trait, labels in data.labels.items():
        texts = {utt: label_text(label) for utt, label in labels.items()}
        per_speaker = {data.speakers[utt]: text for utt, text in texts.items()}
        by_speaker, by_utterance = _label_tables(trait)
        if any(texts.get(utt) != per_speaker.get(name) for utt, name in data.speakers.items()):
            write_table(folder / by_utterance, texts)
        elif per_speaker:
            write_table(folder / by_speaker, per_speaker)


def _segment(text: str) -> Segment:
    """Kaldi counts channels from 0."""
    if len(fields := text.split()) not in (3, 4):
        raise ValueError("expected an utterance, a recording, a start, an end and maybe a channel")
    start, end = (float(time.replace(",", ".")) for time in fields[1:3])
    if not (0 <= start < math.inf and (start < end < math.inf or end == -1)):
        raise ValueError("the end must follow the start, or be -1")
    channel = "".join(fields[3:])
    if channel.isdecimal() and int(channel) < MAX_CHANNELS:
        channel = str(int(channel) + 1)
    elif channel not in ("", MIX, LOUDEST):
        raise ValueError(f"a channel here is a number from 0, {MIX} or {LOUDEST}")
    return Segment(fields[0], start, end, channel)


def _segment_text(segment: Segment) -> str:
    recording, start, end, channel = segment
    return (
        f"{recording} {start} {end} {int(channel) - 1 if channel.isdecimal() else channel}".strip()
    )


def _require_same_ids(folder: Path, name: str, ids: Iterable[str], utts: Iterable[str]) -> None:
    if extra := set(ids) - set(utts):
        raise UserError(f"{folder}: {name} has {some(extra)}, which utt2spk lacks; add or remove")
    if extra := set(utts) - set(ids):
        raise UserError(f"{folder}: utt2spk has {some(extra)}, which {name} lacks; add or remove")


def _label_tables(trait: str) -> tuple[str, str]:
    return f"spk2{trait}", "text" if trait == TRANSCRIPT else f"utt2{trait}"


def _read_labels(folder: Path, trait: str, speakers: Mapping[str, str]) -> dict[str, Label]:
    """Labels by utterance. A row of utt2TRAIT wins over its speaker's in spk2TRAIT."""
    labels: dict[str, Label] = {}
    for name, keys in zip(_label_tables(trait), (speakers, {u: u for u in speakers}), strict=True):
        path = folder / name
        if not path.exists():
            continue
        table = read_table(path, label_parser(trait))
        # Spare rows alone, or missing rows alone, are harmless; both mean misspelled ids.
        spare, missing = set(table) - set(keys.values()), set(keys.values()) - set(table)
        if spare and missing:
            raise UserError(
                f"{path} has {some(spare)}, unknown to utt2spk, and lacks {some(missing)}; "
                "spell the ids as utt2spk does, with any leading zeros"
            )
        labels |= {utt: label for utt, key in keys.items() if (label := table.get(key)) is not None}
    return labels
