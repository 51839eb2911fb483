"""From a table of recordings, or a folder of them, to data directories."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from pyfeat.audio import Clip
from pyfeat.corpus.datadir import Corpus, DataDir, LeftOut, Segment
from pyfeat.corpus.traits import GENDER, Label
from pyfeat.errors import UserError
from pyfeat.listing.clips import Parts, clips_of
from pyfeat.listing.labels import labels_of, require_one_gender, sets_of
from pyfeat.listing.roles import ROLES, UTT
from pyfeat.listing.rows import Rows
from pyfeat.listing.settings import Layout
from pyfeat.schema import did_you_mean


def read_listed(path: Path, layout: Layout, traits: Sequence[str]) -> Corpus:
    _require_known_roles(layout, traits)
    rows = Rows(path.absolute(), layout, traits)
    if not any(map(os.path.isfile, rows.paths)):
        raise UserError(
            f"none of the recordings is there, such as {rows.paths[0]} ({rows.place(0)}); "
            "put them in or under the table's folder, or set layout.columns.path"
        )
    clips, grids = clips_of(rows.paths, rows.find, Parts("", layout.tier, layout.tier_text))
    labels = {trait: labels_of(rows, trait, layout) for trait in traits}
    require_one_gender(rows, labels.get(GENDER, []))
    sets = sets_of(rows, layout)
    kept, left_out = _usable(rows, clips, [rows.speakers, sets, *filter(None, labels.values())])
    whole, row_of = _data_dir(rows, kept, labels)
    parts = {
        name: whole.of_utterances({utt for utt, row in row_of.items() if sets[row] == name})
        for name in dict.fromkeys(["train", *sets])
    }
    tables = [*rows.files, *grids]
    return Corpus(parts, tables, [*rows.left_out, *left_out], rows.understood())


def _require_known_roles(layout: Layout, traits: Sequence[str]) -> None:
    """Any other name may be a column for the report, but not one that is nearly a role."""
    known = {*ROLES, *traits}
    for setting, names in (("columns", layout.columns), ("values", layout.values)):
        for name in names.keys() - known:
            if hint := did_you_mean(name, known, 0.8):
                raise UserError(f"settings: unknown key layout.{setting}.{name}{hint}")


def _usable(
    rows: Rows, clips: Sequence[Clip], facts: Sequence[Sequence[object]]
) -> tuple[list[tuple[int, Clip]], list[LeftOut]]:
    """Each piece of audio once, with its row."""
    firsts: dict[Clip, int] = {}
    left_out = []
    for row, clip in enumerate(clips):
        if fault := clip.fault or _why_unwritable(clip.source):
            left_out.append(LeftOut(rows.place(row), fault, is_fault=True))
            continue
        if not (pieces := clip.pieces()):
            left_out.append(LeftOut(rows.place(row), "its tier has no turns"))
        for piece in pieces:
            if (first := firsts.setdefault(piece, row)) == row:
                continue
            if any(column[first] != column[row] for column in facts):
                raise UserError(
                    f"{rows.place(first)} and {rows.place(row)} say different things of "
                    f"{rows.inside(clip.source)}; keep one, or give each a channel, a tier, or a "
                    "start and an end"
                )
            left_out.append(LeftOut(rows.place(row), "it repeats an earlier row"))
    if not firsts:
        raise UserError(f"all rows are left out, such as {left_out[0].what}: {left_out[0].why}")
    return [(row, clip) for clip, row in firsts.items()], left_out


def _why_unwritable(path: str) -> str:
    """In wav.scp, a line that ends in `|` would be run as a command."""
    is_odd = re.search(r"[\0\n\r\ud800-\udfff]|[|\s]\Z", path)
    return "its name cannot stand in wav.scp; rename it" * bool(is_odd)


def _data_dir(
    rows: Rows, kept: Sequence[tuple[int, Clip]], labels: Mapping[str, Sequence[Label | None]]
) -> tuple[DataDir, dict[str, int]]:
    """With each utterance's row."""
    recordings = _recording_ids(rows, kept)
    own = column.texts() if (column := rows.find(UTT)) else []
    uses = Counter(clip.source for _, clip in kept)
    names = []
    for row, clip in kept:
        name = _prefixed(rows.speakers[row], recordings[clip.source])
        if uses[clip.source] > 1:
            name += f"-{clip.channel}" * bool(clip.channel) + f"-{round(1000 * clip.start):08}"
        names.append(own[row] if own and own[row] else name)
    utts = dict(sorted(zip(_unique(names), kept, strict=True)))
    row_of = {utt: row for utt, (row, _) in utts.items()}
    by_trait = {
        trait: {
            u: label for u, row in row_of.items() if found and (label := found[row]) is not None
        }
        for trait, found in labels.items()
    }
    speakers = {utt: rows.speakers[row] for utt, row in row_of.items()}
    if all(clip == Clip(clip.source) for _, clip in kept):
        sources = {utt: clip.source for utt, (_, clip) in utts.items()}
        return DataDir(speakers, sources, {}, by_trait), row_of
    segments = {
        utt: Segment(recordings[clip.source], clip.start, clip.end, clip.channel)
        for utt, (_, clip) in utts.items()
    }
    sources = {name: source for source, name in recordings.items()}
    return DataDir(speakers, sources, segments, by_trait), row_of


def _recording_ids(rows: Rows, kept: Sequence[tuple[int, Clip]]) -> dict[str, str]:
    """SPEAKER-NAME, by path. Names that a speaker has twice get their folders too."""
    owners = {clip.source: rows.speakers[row] for row, clip in reversed(kept)}
    stems = {path: path.rpartition(os.sep)[2].rsplit(".", 1)[0] for path in owners}
    counts = Counter(zip(owners.values(), stems.values(), strict=True))
    names = {}
    for path, speaker in sorted(owners.items()):
        name = stems[path]
        if counts[speaker, name] > 1:
            name = os.path.splitext(rows.inside(path))[0].strip(os.sep).replace(os.sep, "-")
        names[path] = _prefixed(speaker, name)
    return dict(zip(names, _unique(list(names.values())), strict=True))


def _prefixed(speaker: str, name: str) -> str:
    return name if name.startswith(f"{speaker}-") else f"{speaker}-{name}"


def _unique(names: Sequence[str]) -> list[str]:
    """As single words; those that would be the same are numbered."""
    words = ["_".join(name.split()) for name in names]
    counts, taken, numbers, found = Counter(words), set(words), Counter[str](), []
    for word in words:
        name = word
        while counts[word] > 1 and name in taken:
            numbers[word] += 1
            name = f"{word}-{numbers[word]}"
        taken.add(name)
        found.append(name)
    return found
