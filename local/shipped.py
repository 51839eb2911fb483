"""The shipped model's data: speechocean762, and adults from Common Voice, side by side."""

from pathlib import Path

from pyfeat.corpus.commonvoice import TABLE, read_language
from pyfeat.corpus.datadir import Corpus, joined, read_corpus
from pyfeat.corpus.traits import ADULT_AGE, AGE, GENDER, bounds_of
from pyfeat.errors import UserError
from pynnet.recipe.settings import Settings

# Every fifth language of the sample, in alphabetical order, counted from Estonian.
HELD_OUT = ("ab", "cnh", "dv", "et", "fy-NL", "ia", "kab", "mn", "pl", "ru", "ta", "vot")
CLIPS_PER_SPEAKER = 4  # one voice would otherwise make up most of some languages


def import_corpus(settings: Settings, own_folder: Path) -> Corpus:
    root = settings.corpus
    if not root or not (tables := sorted(root.glob(f"commonvoice/*/{TABLE}"))):
        raise UserError("--corpus must hold the folders speechocean762 and commonvoice")
    folders = {name: root / "speechocean762" / name for name in ("train", "test")}
    children = read_corpus(root / "speechocean762", folders, settings.traits)
    languages = {
        t.parent.name: read_language(t.parent, per_speaker=CLIPS_PER_SPEAKER) for t in tables
    }
    everyone = joined(list(languages.values()))
    adults = everyone.of_utterances(
        {utt for utt, age in everyone.labels[AGE].items() if bounds_of(age)[0] >= ADULT_AGE}
        & everyone.labels[GENDER].keys()
    )
    held = {s for k, data in languages.items() if k in HELD_OUT for s in data.speakers.values()}
    in_held = {utt for k, data in languages.items() if k in HELD_OUT for utt in data.speakers}
    parts = {
        "train": adults.of_speakers(set(adults.speakers.values()) - held),
        "test": adults.of_utterances(in_held),
    }
    sets = {name: joined([children.sets[name], part]) for name, part in parts.items()}
    return Corpus(sets, [*children.tables, *tables])
