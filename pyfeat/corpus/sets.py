"""Train, dev and test sets that share no speaker, balanced by trait."""

import random
from collections.abc import Mapping
from itertools import combinations

from pyfeat.corpus.datadir import DataDir
from pyfeat.corpus.traits import Label, Trait, with_derived
from pyfeat.errors import UserError, some

SETS = ("train", "dev", "test")
SET_WORDS = {
    **dict.fromkeys(("train", "training", "trn"), "train"),
    **dict.fromkeys(("dev", "devel", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing", "tst", "eval", "evaluation"), "test"),
}


def describe_sets(sets: Mapping[str, DataDir]) -> str:
    sizes = (
        f"{name} {len(set(data.speakers.values()))} ({len(data.speakers)})"
        for name, data in sets.items()
    )
    groups = ", ".join(f"{name} {len(units_of(data))}" for name, data in sets.items())
    tied = f" Sets and intervals keep whole the groups that split_by gives: {groups}."
    return f"Speakers (utterances): {', '.join(sizes)}." + tied * any(
        d.units for d in sets.values()
    )


def require_disjoint(sets: Mapping[str, DataDir]) -> None:
    for (name, data), (other_name, other) in combinations(sets.items(), 2):
        if shared := set(data.speakers.values()) & set(other.speakers.values()):
            raise UserError(
                f"{name} and {other_name} share speaker {some(shared)}; "
                "keep each speaker in one set, or the scores reward knowing the person"
            )
        if shared := units_of(data) & units_of(other):
            raise UserError(
                f"{name} and {other_name} share {some(shared)}; keep each in one set, "
                "or allow this with --set split_by=speaker"
            )
        if shared := set(data.speakers) & set(other.speakers):
            raise UserError(f"{name} and {other_name} share utterance {some(shared)}; keep one")
        if shared := _spans(data) & _spans(other):
            raise UserError(f"{name} and {other_name} share the audio of {some(shared)}; keep one")


def _spans(data: DataDir) -> set[str]:
    clips = map(data.clip, data.speakers)
    return {
        clip.source
        + f" from {clip.start} s" * bool(clip.start)
        + f" on channel {clip.channel}" * clip.channel.isdecimal()
        for clip in clips
    }


def units_of(data: DataDir) -> set[str]:
    return set(map(data.unit, set(data.speakers.values())))


def complete_sets(
    given: Mapping[str, DataDir], traits: Mapping[str, Trait], test: float, dev: float, seed: int
) -> dict[str, DataDir]:
    """Keep the given sets, and take the others from train, as these shares of its speakers."""
    require_disjoint(given)
    sets = dict(given)
    for name, share in (("test", test), ("dev", dev)):
        if name not in sets:
            count = max(round(share * len(units_of(sets["train"]))), share > 0)
            sets["train"], sets[name] = hold_out(sets["train"], traits, count, seed)
    if len(set(sets["train"].speakers.values())) < 2 or not sets["test"].speakers:
        tied = {unit for data in given.values() for unit in data.units.values()}
        remedy = f" The groups are {some(tied)}; to do without, use --set split_by=speaker" * bool(
            tied
        )
        raise UserError(f"too few speakers to train and test on. {describe_sets(sets)}{remedy}")
    require_disjoint(sets)
    return {name: sets[name] for name in SETS}


def hold_out(
    data: DataDir, traits: Mapping[str, Trait], count: int, seed: int
) -> tuple[DataDir, DataDir]:
    """The rest, and `count` units drawn evenly from the list of units ordered by trait.

    Every combination of classes then gives its share of them, to within one.
    """
    rng = random.Random(seed)
    ordered, offset = _by_trait(data, traits, rng), rng.random()
    held = {
        ordered[int((index + offset) * len(ordered) / count)]
        for index in range(min(count, len(ordered)))
    }
    everyone = set(data.speakers.values())
    drawn = {speaker for speaker in everyone if data.unit(speaker) in held}
    return data.of_speakers(everyone - drawn), data.of_speakers(drawn)


def draw_folds(data: DataDir, traits: Mapping[str, Trait], count: int, seed: int) -> dict[str, int]:
    """Each speaker's fold, from 1. Dealing them in order of trait balances the folds."""
    ordered = _by_trait(data, traits, random.Random(seed))
    if len(ordered) < max(count, 4):
        what = "groups by split_by" if data.units else "speakers"
        raise UserError(f"train and dev have {len(ordered)} {what}, too few for folds={count}")
    folds = {unit: index % count + 1 for index, unit in enumerate(ordered)}
    return {speaker: folds[data.unit(speaker)] for speaker in data.speakers.values()}


def _by_trait(data: DataDir, traits: Mapping[str, Trait], rng: random.Random) -> list[str]:
    labels = with_derived(data.labels, traits)
    classes_first = sorted(traits.values(), key=lambda trait: not trait.classes)

    def profile(utt: str) -> list[tuple[bool, Label]]:
        found = (labels[trait.name].get(utt) for trait in classes_first)
        return [(label is None, "" if label is None else label) for label in found]

    lasts = {data.unit(speaker): utt for utt, speaker in data.speakers.items()}
    return sorted(sorted(lasts), key=lambda unit: (profile(lasts[unit]), rng.random()))
