"""Train, dev and test sets that share no speaker, balanced by trait."""

import random
from collections.abc import Mapping
from itertools import combinations

from pyfeat.corpus.datadir import DataDir
from pyfeat.corpus.traits import Label, Trait, with_derived
from pyfeat.errors import UserError, some

SETS = ("train", "dev", "test")


def describe_sets(sets: Mapping[str, DataDir]) -> str:
    sizes = (
        f"{name} {len(set(data.speakers.values()))} ({len(data.speakers)})"
        for name, data in sets.items()
    )
    return f"Speakers (utterances): {', '.join(sizes)}."


def require_disjoint(sets: Mapping[str, DataDir]) -> None:
    for (name, data), (other_name, other) in combinations(sets.items(), 2):
        if shared := set(data.speakers.values()) & set(other.speakers.values()):
            raise UserError(
                f"{name} and {other_name} share speaker {some(shared)}; "
                "keep each speaker in one set, or the scores reward knowing the person"
            )
        if shared := set(data.speakers) & set(other.speakers):
            raise UserError(f"{name} and {other_name} share utterance {some(shared)}; keep one")
        if shared := _spans(data) & _spans(other):
            raise UserError(f"{name} and {other_name} share the audio of {some(shared)}; keep one")


def _spans(data: DataDir) -> set[str]:
    clips = map(data.clip, data.speakers)
    return {f"{clip.source} from {clip.start:g} s" if clip.start else clip.source for clip in clips}


def complete_sets(
    given: Mapping[str, DataDir], traits: Mapping[str, Trait], test: float, dev: float, seed: int
) -> dict[str, DataDir]:
    """Keep the given sets, and take the others from train, as these shares of its speakers."""
    require_disjoint(given)
    sets = dict(given)
    for name, share in (("test", test), ("dev", dev)):
        if name not in sets:
            count = max(round(share * len(set(sets["train"].speakers.values()))), share > 0)
            sets["train"], sets[name] = hold_out(sets["train"], traits, count, seed)
    if len(set(sets["train"].speakers.values())) < 2 or not sets["test"].speakers:
        raise UserError(f"too few speakers to train and test on. {describe_sets(sets)}")
    require_disjoint(sets)
    return {name: sets[name] for name in SETS}


def hold_out(
    data: DataDir, traits: Mapping[str, Trait], count: int, seed: int
) -> tuple[DataDir, DataDir]:
    """The rest, and `count` speakers drawn evenly from the list of speakers ordered by trait.

    Every combination of classes then gives its share of speakers, to within one.
    """
    rng = random.Random(seed)
    ordered, offset = _by_trait(data, traits, rng), rng.random()
    held = {
        ordered[int((index + offset) * len(ordered) / count)]
        for index in range(min(count, len(ordered)))
    }
    return data.of_speakers(set(ordered) - held), data.of_speakers(held)


def draw_folds(data: DataDir, traits: Mapping[str, Trait], count: int, seed: int) -> dict[str, int]:
    """Each speaker's fold, from 1. Dealing them in order of trait balances the folds."""
    ordered = _by_trait(data, traits, random.Random(seed))
    if len(ordered) < max(count, 4):
        raise UserError(f"train and dev have {len(ordered)} speakers, too few for folds={count}")
    return {speaker: index % count + 1 for index, speaker in enumerate(ordered)}


def _by_trait(data: DataDir, traits: Mapping[str, Trait], rng: random.Random) -> list[str]:
    labels = with_derived(data.labels, traits)
    classes_first = sorted(traits.values(), key=lambda trait: not trait.classes)

    def profile(utt: str) -> list[tuple[bool, Label]]:
        found = (labels[trait.name].get(utt) for trait in classes_first)
        return [(label is None, "" if label is None else label) for label in found]

    profiles = {speaker: profile(utt) for utt, speaker in data.speakers.items()}
    return sorted(sorted(profiles), key=lambda speaker: (profiles[speaker], rng.random()))
