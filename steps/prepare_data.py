"""Stage 0: the corpus as checked data directories for train, dev and test."""

import hashlib
import json
from collections.abc import Mapping

from importing import import_corpus
from job import Context, run_job
from pyfeat.corpus.datadir import DataDir, write_data_dir
from pyfeat.corpus.sets import complete_sets, describe_sets
from pyfeat.corpus.traits import Trait, describe_traits, merged_labels, with_derived
from pyfeat.errors import UserError, some
from pyfeat.files import write_text
from pyfeat.progress import log, note
from runner.step import file_state

STEP = {
    "version": 1,
    "reads": ["corpus", "importer", "download_url", "commonvoice", "traits", "age_groups", "split"],
    "writes": ["data/train", "data/dev", "data/test", "exp/audio.sha256"],
}


def main(context: Context) -> None:
    work, settings = context.work, context.work.settings
    given, tables = import_corpus(work, settings.traits)
    traits = describe_traits(
        merged_labels(data.labels for data in given.values()), settings.age_groups
    )
    if not traits:
        raise UserError(
            f"no labels for {' or '.join(settings.traits)}; add spk2{settings.traits[0]}"
        )
    for name in (name for name in settings.traits if name not in traits):
        note(f"the corpus has no labels in spk2{name} or utt2{name}, so {name} is not learned")
    sets = complete_sets(
        given, traits, settings.split.test, settings.split.dev, settings.split.seed
    )
    for name, data in sets.items():
        write_data_dir(work.data(name), data)
        report_labels(name, data, traits)
    note(describe_sets(sets))
    if drawn := [name for name, data in sets.items() if name not in given and data.speakers]:
        note(f"speakers for {' and '.join(drawn)} were drawn from the corpus's training set")
    files = [file for data in sets.values() for file in data.files()]
    # Lets stage 1 tell changed audio from changed labels, which leave its output as it is.
    states = json.dumps(list(map(file_state, files))).encode()
    write_text(work.exp / "audio.sha256", hashlib.sha256(states).hexdigest() + "\n")
    context.depends_on([*tables, *files])


def report_labels(name: str, data: DataDir, traits: Mapping[str, Trait]) -> None:
    labels = with_derived(data.labels, traits)
    for trait in traits.values() if data.speakers else []:
        own = labels[trait.name]
        expected = labels[trait.source] if trait.source else data.speakers
        if without := {data.speakers[utt] for utt in expected if utt not in own}:
            why = (
                f"their {trait.source} is in no {trait.name}"
                if trait.source
                else f"no {trait.name}"
            )
            note(f"{name}: speakers {some(without)} are left out of {trait.name} only ({why})")
        counts = data.speakers_by_label(own)
        if trait.classes:
            log.info(
                "%s, speakers by %s: %s", name, trait.name, {k: counts[k] for k in trait.classes}
            )
        if absent := set(trait.classes) - set(counts):
            note(f"{name} has nobody with the {trait.name} {some(absent)}")


if __name__ == "__main__":
    run_job(main)
