"""Stage 0: the corpus as checked data directories for train, dev and test."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace

from importing import import_corpus
from job import Context, run_job
from pyfeat.corpus import overview
from pyfeat.corpus.datadir import Corpus, DataDir, LeftOut, write_data_dir
from pyfeat.corpus.sets import complete_sets, units_of
from pyfeat.corpus.traits import Trait, describe_traits, merged_labels, with_derived
from pyfeat.corpus.units import linking_columns, with_units
from pyfeat.errors import UserError, some
from pyfeat.files import write_text
from pyfeat.heap import kept_for_good
from pyfeat.progress import note, show
from pyfeat.tsv import write_tsv
from pynnet.recipe.settings import Settings
from pynnet.recipe.work import Work
from pynnet.scoring.comparison import MIN_SPEAKERS
from pynnet.text_tables import aligned, printable
from runner.sources import file_state

STEP = {
    "version": 1,
    "reads": [
        "corpus",
        "importer",
        "download_url",
        "commonvoice",
        "traits",
        "age_groups",
        "split",
        "layout",
        "channel",
        "leave_out",
        "split_by",
    ],
    "writes": ["data/train", "data/dev", "data/test", "exp/audio.sha256", "exp/left_out.tsv"],
    "here": True,
}


@kept_for_good()
def main(context: Context) -> None:
    work, settings = context.work, context.work.settings
    corpus = import_corpus(work, [*settings.traits, *linking_columns(settings.split_by)])
    show("\n".join(map(printable, corpus.understood)))
    given = chosen(corpus, settings)
    report_left_out(work, corpus)
    traits = learnable(given, settings)
    split = settings.split
    sets = complete_sets(given, traits, split.test, split.dev, split.seed)
    for name, data in sets.items():
        write_data_dir(work.data(name), data)
    report_sets(sets, traits)
    if drawn := [name for name, data in sets.items() if name not in given and data.speakers]:
        note(f"speakers for {' and '.join(drawn)} were drawn from the corpus's training set")
    files = [file for data in sets.values() for file in data.files()]
    # Lets stage 1 tell changed audio from changed labels, which leave its output as it is.
    states = json.dumps(list(map(file_state, files))).encode()
    write_text(work.exp / "audio.sha256", hashlib.sha256(states).hexdigest() + "\n")
    context.depends_on([*corpus.tables, *files])


def chosen(corpus: Corpus, settings: Settings) -> dict[str, DataDir]:
    """The corpus's sets as the settings have them, with no labels but the traits'."""
    sets, unwanted = dict(corpus.sets), set(settings.leave_out or ())
    ids = (name for data in sets.values() for pair in data.speakers.items() for name in pair)
    if unknown := unwanted and unwanted.difference(ids):
        raise UserError(f"leave_out: no speaker or utterance has the id {some(unknown)}")
    for name, data in sets.items() if unwanted else ():
        kept = {utt for utt, speaker in data.speakers.items() if not {utt, speaker} & unwanted}
        sets[name] = data.of_utterances(kept)
    return {
        name: replace(
            data.on_channel(settings.channel or ""),
            labels={k: labels for k, labels in data.labels.items() if k in settings.traits},
        )
        for name, data in with_units(sets, settings.split_by).items()
    }


def learnable(sets: Mapping[str, DataDir], settings: Settings) -> dict[str, Trait]:
    labels = merged_labels(data.labels for data in sets.values())
    traits, first = describe_traits(labels, settings.age_groups), settings.traits[0]
    if not traits:
        raise UserError(
            f"no labels for {' or '.join(settings.traits)}; add spk2{first} or a column {first}, "
            f"or name that column in layout.columns.{first} and its table in layout.speakers"
        )
    values = {name: set(labels.get(name, {}).values()) for name in settings.traits}
    if all(len(found) < 2 for found in values.values()):
        raise UserError(f"all speakers have the same {' and '.join(labels)}: nothing to learn")
    for name, found in values.items():
        if len(found) < 2:
            why = f"only one {name}" if found else f"no column {name}, spk2{name} or utt2{name}"
            note(f"the corpus has {why}, so {name} is not learned")
    return traits


def report_left_out(work: Work, corpus: Corpus) -> None:
    asked = [LeftOut(name, "leave_out names it") for name in work.settings.leave_out or ()]
    if not (left_out := [*corpus.left_out, *asked]):
        return
    listing = work.exp / "left_out.tsv"
    write_tsv(listing, ("what", "why"), ({"what": k.what, "why": k.why} for k in left_out))
    for line in overview.by_reason(left_out):
        note(printable(f"left out: {line}"))
    note(f"all that is left out is listed in {listing}")
    faults = sum(each.is_fault for each in left_out)
    total = faults + sum(len(data.recordings) for data in corpus.sets.values())
    if faults > work.settings.max_unreadable * total:
        raise UserError(
            f"{faults} of {total} rows cannot be used; mend them, or raise max_unreadable"
        )


def report_sets(sets: Mapping[str, DataDir], traits: Mapping[str, Trait]) -> None:
    lengths = {name: overview.Lengths.of(data) for name, data in sets.items()}
    facts = {
        name: overview.sizes(data) | lengths[name].facts() | overview.make_up(data, traits)
        for name, data in sets.items()
    }
    show(aligned(overview.side_by_side(facts)))
    for line in overview.by_reason([each for k in lengths.values() for each in k.missing]):
        note(printable(f"recordings that cannot be read: {line}"))
    if cut := [path for each in lengths.values() for path in each.cut_short]:
        note(printable(f"shorter than their headers say, and read as far as they go: {some(cut)}"))
    for name, data in sets.items():
        report_labels(name, data, list(traits.values()) if data.speakers else [])
        if list(data.speakers.values()) != sorted(data.speakers.values()):
            note(f"Kaldi's scripts would refuse {name}, whose ids sort otherwise than its speakers")
    if (count := len(units_of(sets["test"]))) < MIN_SPEAKERS:
        what = "groups by split_by" if sets["test"].units else "speakers"
        note(f"test has too few {what} ({count}) for its scores and intervals to be trusted")


def report_labels(name: str, data: DataDir, traits: Sequence[Trait]) -> None:
    labels = with_derived(data.labels, {trait.name: trait for trait in traits})
    for trait in traits:
        own = labels[trait.name]
        expected = labels[trait.source] if trait.source else data.speakers
        if without := {data.speakers[utt] for utt in expected if utt not in own}:
            why = f"their {trait.source} is in no" if trait.source else "no"
            note(
                f"{name}: speakers {some(without)} are left out of {trait.name} only "
                f"({why} {trait.name})"
            )
        if absent := set(trait.classes) - set(own.values()):
            note(f"{name} has nobody with the {trait.name} {some(absent)}")


if __name__ == "__main__":
    run_job(main)
