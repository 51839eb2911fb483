"""Make a number and the classes that follow from it agree, when different models gave them."""

from collections.abc import Iterable

import numpy as np

from pyfeat.corpus.traits import Trait
from pynnet.systems.contract import Estimates
from pynnet.systems.system import NUMBER_DECIMALS, PROBABILITY_DECIMALS

RUNNER_UP = 0.99  # what an excluded class may have, of the likeliest one that is left


def in_agreement(estimates: Estimates, traits: Iterable[Trait]) -> Estimates:
    """The coarsest answer stands, and narrows the years that each finer answer may lie in."""
    agreed = dict(estimates)
    derived = sorted(
        (trait for trait in traits if trait.source and trait.name in estimates),
        key=lambda trait: len(trait.classes),
    )
    for source in {str(trait.source) for trait in derived}:
        low, high = np.zeros((1, 1)), np.full((1, 1), np.inf)
        for trait in (trait for trait in derived if trait.source == source):
            lows, highs = _reach(trait)
            rows = _among(estimates[trait.name], (lows <= high) & (highs >= low))
            agreed[trait.name], chosen = rows, rows.argmax(axis=1)[:, None]
            low, high = np.maximum(low, lows[chosen]), np.minimum(high, highs[chosen])
        if source in estimates:
            agreed[source] = estimates[source].clip(low[:, 0], high[:, 0]).round(NUMBER_DECIMALS)
    return agreed


def _reach(trait: Trait) -> tuple[np.ndarray, np.ndarray]:
    """The years that lie in no other class, whether a reader rounds them or not."""
    firsts, lasts = np.array(trait.spans).T
    return np.r_[0, lasts[:-1] + 1], np.r_[firsts[1:] - (0.6 if trait.whole_years else 0.1), np.inf]


def _among(rows: np.ndarray, possible: np.ndarray) -> np.ndarray:
    """Excluded classes give up just enough not to win; all of it would feign certainty."""
    rows = rows + 1e-9
    likeliest = (rows * possible).max(axis=1, keepdims=True)
    kept = np.where(possible, rows, np.minimum(rows, RUNNER_UP * likeliest))
    return np.asarray((kept / kept.sum(axis=1, keepdims=True)).round(PROBABILITY_DECIMALS))
