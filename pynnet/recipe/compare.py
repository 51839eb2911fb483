"""`voxage compare`: the paired difference between two systems of a work folder."""

import os
from pathlib import Path

import numpy as np

from pyfeat.corpus.traits import subsets
from pyfeat.errors import UserError
from pynnet.recipe.conf_files import require_known
from pynnet.recipe.work import Work
from pynnet.scoring.comparison import Pair, comparison_header
from pynnet.scoring.majority import majority_answers
from pynnet.scoring.summary import SYNTHETIC
from pynnet.systems.answers import Answers
from pynnet.systems.contract import Estimates, Examples
from pynnet.systems.specs import BEST, MAJORITY
from pynnet.text_tables import aligned


def compare(folder: str, first: str, second: str, part: str, subset: str) -> int:
    work = Work.existing(folder)
    examples = work.examples(part, all_utts=True)
    parts = {"all": set(examples.utts), **subsets(examples.labels)}
    require_known("subset", subset, set(parts))
    chosen = np.array([utt in parts[subset] for utt in examples.utts], bool)
    both = _estimates(work, first, part, examples), _estimates(work, second, part, examples)
    if not both[0].keys() & both[1].keys():
        raise UserError(f"{first} and {second} answer for no trait in common")
    rows = [each.cells() for each in Pair(*both, examples, work.traits).compare(chosen)]
    if not rows:
        raise UserError(f"{part} has no labelled speakers in the subset {subset}")
    print(f"{part}, {subset}: {first} less {second}, with 95% intervals over speakers")
    print(aligned([comparison_header(first, second), *rows]), end="")
    print(f"{SYNTHETIC}\n" * work.settings.synthetic, end="")
    return 0


def _estimates(work: Work, system: str, part: str, examples: Examples) -> Estimates:
    """`system` is a name or, from another work folder, the folder exp/systems/NAME."""
    if system == MAJORITY:
        return majority_answers(examples, work.traits).estimates
    if os.sep not in system:
        require_known("system", system, {*work.settings.system, BEST, MAJORITY})
    table = (Path(system) if os.sep in system else work.system(system)) / f"{part}.tsv"
    if not table.exists():
        raise UserError(f"{table} is missing: that system was left out, or is not trained yet")
    answers = Answers.read(table, work.traits)
    if answers.speakers != examples.speakers:
        raise UserError(
            f"{system} answered for other utterances than those of {part} in {work.root}"
        )
    return answers.rows_of(examples.utts)
