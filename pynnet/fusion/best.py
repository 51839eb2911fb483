"""The system `best`, which takes each trait from the system that is best at it on dev."""

from collections.abc import Iterable, Mapping

import numpy as np

from pyfeat.corpus.traits import Trait
from pynnet.scoring.metrics import selection_error
from pynnet.systems.agreement import in_agreement
from pynnet.systems.answers import Answers
from pynnet.systems.contract import Estimates, Examples
from pynnet.systems.softening import likeliest_scale, log_chances, softmax
from pynnet.systems.system import PROBABILITY_DECIMALS

MAX_SCALE = 2  # a dev set without a mistake would ask for certainty
PRIOR_SPEAKERS = 5


def choose_winners(
    on_dev: Mapping[str, Answers], dev: Examples, traits: Mapping[str, Trait]
) -> dict[str, str]:
    winners = {}
    for trait in traits.values():
        errors = {
            name: selection_error(trait, rows, dev.truth_near(trait, rows))
            for name, answers in on_dev.items()
            if (rows := answers.estimates.get(trait.name)) is not None
        }
        if errors:  # on a tie, or with no labels on dev, the first wins: the baseline
            winners[trait.name] = min(errors, key=lambda name: errors[name])
    return winners


def fit_scale(trait: Trait, estimates: np.ndarray, dev: Examples) -> float:
    """What makes the winner's probabilities come true on dev. Few speakers move it less."""
    truth = dev.truth(trait)
    if not trait.classes:
        return 1
    first_chances = estimates[:, 0]
    if not (known := ~np.isnan(truth + first_chances)).any():
        return 1
    scale = likeliest_scale(log_chances(estimates[known]), truth[known].astype(int))
    speakers = len(np.unique(dev.speaker_column()[known]))
    return round(float(min(scale, MAX_SCALE) ** (speakers / (speakers + PRIOR_SPEAKERS))), 4)


def best_estimates(
    by_system: Mapping[str, Estimates],
    winners: Mapping[str, str],
    scales: Mapping[str, float],
    traits: Iterable[Trait],
) -> Estimates:
    estimates = {trait: by_system[name][trait] for trait, name in winners.items()}
    for trait in (trait for trait, scale in scales.items() if scale != 1):
        calibrated = softmax(scales[trait] * log_chances(estimates[trait]))
        estimates[trait] = calibrated.round(PROBABILITY_DECIMALS)
    return in_agreement(estimates, traits)
