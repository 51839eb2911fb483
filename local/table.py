"""A table of recordings, a table of speakers, a pattern of file names, or any of them together."""

from pathlib import Path

from pyfeat.corpus.datadir import Corpus
from pyfeat.errors import UserError
from pyfeat.listing.corpus import read_listed
from pyfeat.listing.settings import Layout
from pynnet.recipe.settings import Settings


def import_corpus(settings: Settings, own_folder: Path) -> Corpus:
    if not settings.corpus:
        raise UserError("this recipe needs --corpus PATH, or the setting corpus")
    return read_listed(settings.corpus, settings.layout or Layout(), settings.traits)
