"""Kaldi data directories: one to split, or a folder with train and, optionally, dev and test."""

from pathlib import Path

from pyfeat.corpus.datadir import Corpus, read_corpus
from pyfeat.corpus.sets import SETS
from pyfeat.errors import UserError, some
from pyfeat.progress import note
from pynnet.recipe.settings import Settings


def import_corpus(settings: Settings, own_folder: Path) -> Corpus:
    root = settings.corpus
    if not root:
        raise UserError("this recipe needs --corpus PATH, or the setting corpus")
    if (root / "train").is_dir():
        if unused := {scp.parent.name for scp in root.glob("*/wav.scp")} - set(SETS):
            note(f"{some(unused)} in {root} will not be used; sets are named train, dev and test")
        return read_corpus(root, {name: root / name for name in SETS}, settings.traits)
    if not (root / "wav.scp").exists():
        raise UserError(f"{root} is no Kaldi data directory (no wav.scp), and holds no train/")
    return read_corpus(root, {"train": root}, settings.traits)
