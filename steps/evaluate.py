"""Usage: evaluate.py MODEL CORPUS WORK CHANNEL. What `voxage evaluate` hands over to."""

import logging
import sys
from pathlib import Path

from pyfeat.corpus import commonvoice
from pyfeat.corpus.datadir import DataDir, joined, read_corpus
from pyfeat.corpus.overview import by_reason
from pyfeat.corpus.sets import SETS
from pyfeat.corpus.units import USUAL, with_units
from pyfeat.errors import UserError, WrongCall, as_exit_status, show_warnings_plainly, some
from pyfeat.files import write_text
from pyfeat.listing.corpus import read_listed
from pyfeat.listing.settings import Layout
from pyfeat.progress import note
from pynnet.prediction.evaluation import Evaluation
from pynnet.prediction.model import Model
from pynnet.recipe.resolving import TABLE_IMPORTER, importer_for
from pynnet.text_tables import printable
from runner.lock import lock_work
from runner.run import Refusal

MARK = ".evaluation"


def whole_corpus(root: Path, traits: list[str]) -> DataDir:
    if not root.exists():
        raise WrongCall(f"{root} does not exist")
    if languages := commonvoice.language_folders(root):
        return joined([commonvoice.read_language(folder, traits) for folder in languages.values()])
    if importer_for(root) == TABLE_IMPORTER:
        corpus = read_listed(root, Layout(), traits)
        for line in by_reason(list(corpus.left_out)):
            note(f"left out: {line}")
        return joined(list(corpus.sets.values()))
    if (root / "wav.scp").exists():
        return read_corpus(root, {"test": root}, traits).sets["test"]
    if not (folders := {name: root / name for name in SETS if (root / name).is_dir()}):
        raise WrongCall(f"{root} is no Kaldi data directory (no wav.scp), and holds no test/")
    sets = list(read_corpus(root, folders, traits).sets.values())
    whole = joined(sets)
    if any(whole.clip(utt) != data.clip(utt) for data in sets for utt in data.speakers):
        raise UserError(f"the sets of {root} give one id to different audio; name one of them")
    if len(folders) > 1:
        note(f"{' and '.join(folders)} are scored together; for one, name it, as {root / 'test'}")
    return whole


def evaluate(folder: Path, corpus: Path, work: Path, channel: str) -> int:
    exp = work / "exp"
    if exp.exists() and any(exp.iterdir()) and not (exp / MARK).exists():
        raise WrongCall(f"{exp} holds other work, which would be overwritten; use another --work")
    model = Model(folder)
    traits = dict.fromkeys([*(t.source or t.name for t in model.manifest.traits), *USUAL])
    data = with_units({"test": whole_corpus(corpus, list(traits))}, None)["test"].on_channel(
        channel
    )
    write_text(exp / MARK, "")
    lock_work(work)
    evaluation = Evaluation(model, folder, data)
    evaluation.write(exp, corpus.resolve().name)
    print((exp / "summary.txt").read_text(encoding="utf-8"))
    print(f"All scores: {exp / 'results.tsv'}\nThe report: {exp / 'report.html'}")
    if evaluation.warning:
        print(printable(f"warning: {evaluation.warning}"), file=sys.stderr)
    if failed := evaluation.unreadable():
        raise UserError(f"{some(failed)} cannot be read, and count as wrong; see {exp}/utt2status")
    return 0


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    show_warnings_plainly()
    model, corpus, work = (Path(word).expanduser() for word in sys.argv[1:4])
    with as_exit_status(Refusal):
        sys.exit(evaluate(model, corpus, work, sys.argv[4]))
