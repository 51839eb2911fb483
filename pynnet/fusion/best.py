"""The system `best`, which takes each trait from the system that is best at it on dev."""

from collections.abc import Mapping
from dataclasses import replace

from pyfeat.corpus.traits import Trait
from pynnet.scoring.metrics import selection_error
from pynnet.systems.agreement import in_agreement
from pynnet.systems.answers import Answers
from pynnet.systems.contract import Examples


def choose_winners(
    on_dev: Mapping[str, Answers], dev: Examples, traits: Mapping[str, Trait]
) -> dict[str, str]:
    winners = {}
    for trait in traits.values():
        truth = dev.truth(trait)
        errors = {
            name: selection_error(trait, answers.estimates[trait.name], truth)
            for name, answers in on_dev.items()
            if trait.name in answers.estimates
        }
        if errors:  # on a tie, or with no labels on dev, the first wins: the baseline
            winners[trait.name] = min(errors, key=lambda name: errors[name])
    return winners


def winning_answers(
    winners: Mapping[str, str], answers: Mapping[str, Answers], traits: Mapping[str, Trait]
) -> Answers:
    estimates = {trait: answers[name].estimates[trait] for trait, name in winners.items()}
    return replace(next(iter(answers.values())), estimates=in_agreement(estimates, traits.values()))
