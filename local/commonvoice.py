"""Common Voice: any release with validated.tsv, and any of its languages."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from pyfeat.corpus.commonvoice import (
    ACCENT,
    LANGUAGE,
    TABLE,
    CommonVoiceSettings,
    language_folders,
    read_language,
)
from pyfeat.corpus.datadir import Corpus, DataDir, joined
from pyfeat.corpus.traits import Label
from pyfeat.errors import UserError, some
from pyfeat.progress import note
from pynnet.recipe.conf_files import require_known
from pynnet.recipe.settings import Settings


def import_corpus(settings: Settings, own_folder: Path) -> Corpus:
    """All goes to train, to be split here: a release's own sets share people across languages."""
    options = settings.commonvoice or CommonVoiceSettings()
    if not settings.corpus or not (folders := language_folders(settings.corpus)):
        raise UserError(f"--corpus must name a Common Voice release or language, with its {TABLE}")
    folders = {name.lower(): folder for name, folder in folders.items()}
    names = dict.fromkeys(name.lower() for name in options.languages or folders)
    for name in names:
        require_known("language", name, set(folders))
    data = joined(
        [read_language(folders[name], settings.traits, options.clips_per_speaker) for name in names]
    )
    labels = dict(data.labels)
    for trait in {LANGUAGE, ACCENT} & labels.keys():
        labels[trait] = _common(data, trait, options.min_speakers)
    tables = [folders[name] / TABLE for name in names]
    return Corpus({"train": replace(data, labels=labels)}, tables)


def _common(data: DataDir, trait: str, least: int) -> Mapping[str, Label]:
    """A class of a few speakers could be neither learned nor scored on unheard ones."""
    counts = data.speakers_by_label(data.labels[trait])
    if rare := {str(label) for label, count in counts.items() if count < least}:
        note(f"{trait} {some(rare)}: under {least} speakers each, so no class of their own")
    return {utt: label for utt, label in data.labels[trait].items() if label not in rare}
