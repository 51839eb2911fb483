"""The answer of no skill, which every system should beat."""

from collections.abc import Mapping

import numpy as np

from pyfeat.corpus.traits import Trait
from pyfeat.frontend.streams import OK
from pynnet.systems.answers import Answers
from pynnet.systems.contract import Examples


def majority_answers(scored: Examples, traits: Mapping[str, Trait]) -> Answers:
    """Always the commonest class of the scored set itself, or its median."""
    estimates = {}
    for name, trait in traits.items():
        truth = scored.truth(trait)
        if len(known := truth[~np.isnan(truth)]):
            counts = np.bincount(known.astype(int), minlength=len(trait.classes))
            row = counts / len(known) if trait.classes else np.median(known)
            estimates[name] = np.array([row] * len(truth))
    return Answers(scored.speakers, dict.fromkeys(scored.speakers, OK), estimates)
