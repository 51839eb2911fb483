"""Calls the recipe's importer, one of the scripts in local/."""

import runpy
from collections.abc import Sequence

from pyfeat.corpus.datadir import Corpus
from pyfeat.corpus.traits import Labels, merged_labels
from pynnet.recipe.locations import IMPORTERS
from pynnet.recipe.work import Work


def import_corpus(work: Work, tables: Sequence[str]) -> Corpus:
    """The corpus, with the labels of these spk2NAME and utt2NAME tables."""
    settings = work.settings.model_copy(update={"traits": list(dict.fromkeys(tables))})
    importer = runpy.run_path(str(IMPORTERS / f"{settings.importer}.py"))
    corpus: Corpus = importer["import_corpus"](settings, work.root / "corpus")
    return corpus


def labels_in(corpus: Corpus) -> Labels:
    return merged_labels(data.labels for data in corpus.sets.values())
