"""speechocean762: Kaldi data directories for train and test, with paths from the corpus's root."""

import os
from pathlib import Path

from pyfeat.corpus.datadir import Corpus, read_corpus
from pyfeat.corpus.download import download_and_unpack
from pyfeat.errors import UserError, some
from pynnet.recipe.settings import Settings

NAME = "speechocean762"


def import_corpus(settings: Settings, own_folder: Path) -> Corpus:
    if settings.corpus:
        return _read(settings.corpus, settings)
    if not settings.download_url:
        raise UserError("give --corpus PATH, or set download_url")

    def require_whole(folder: Path) -> None:
        files = (file for data in _read(folder, settings).sets.values() for file in data.files())
        if missing := [os.path.basename(file) for file in files if not os.path.isfile(file)]:
            raise UserError(f"it lacks {some(missing)}")

    download_and_unpack(settings.download_url, own_folder / NAME, require_whole)
    return _read(own_folder / NAME, settings)


def _read(folder: Path, settings: Settings) -> Corpus:
    root = folder / NAME if (folder / NAME).is_dir() else folder  # the archive has a top folder
    if not ((root / "train").is_dir() and (root / "test").is_dir()):
        raise UserError(
            f"{folder} is not {NAME}, which holds WAVE, train and test; for another corpus, remove "
            "the setting importer"
        )
    return read_corpus(root, {name: root / name for name in ("train", "test")}, settings.traits)
