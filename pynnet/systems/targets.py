"""Which traits a system learns, and from which labels: all, crossed, or a cap per class."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from pyfeat.corpus.traits import Trait
from pyfeat.errors import UserError
from pynnet.fusion.kind import present_members
from pynnet.systems.contract import Estimates, Examples, Fitting
from pynnet.systems.derived import basis_of
from pynnet.systems.specs import FusionSpec, GmmSpec, SystemSpec

CROSS = " x "


def learnable_targets(spec: SystemSpec, fitting: Fitting) -> list[Trait]:
    """The system's targets that take two values in training, and that its members give."""
    names = spec.targets if isinstance(spec.targets, list) else fitting.traits
    train = fitting.train.labelled_as(spec.speakers)
    truths = {name: train.truth(fitting.traits[name]) for name in names if name in fitting.traits}
    targets = [fitting.traits[k] for k, v in truths.items() if len(np.unique(v[~np.isnan(v)])) > 1]
    if isinstance(spec, FusionSpec):
        if spec.crossed or spec.cap:
            raise UserError("an ensemble learns from no training labels; remove crossed and cap")
        targets = [t for t in targets if present_members(spec, t, fitting.dev.answers)]
    if spec.targets == "classes" or spec.crossed or isinstance(spec, GmmSpec):
        targets = [trait for trait in targets if trait.classes]
    if spec.targets == "classes":  # without those that follow from an earlier one
        targets = [t for place, t in enumerate(targets) if not basis_of(t, targets[:place])]
    if spec.crossed and not (
        targets[1:] and relabelled(spec, targets, train).labels[_name(targets)]
    ):
        return []
    return targets


def learned_traits(spec: SystemSpec, targets: Sequence[Trait]) -> list[Trait]:
    """As the system's kind sees them."""
    if not spec.crossed:
        return list(targets)
    classes = map(CROSS.join, product(*(trait.classes for trait in targets)))
    return [Trait(name=_name(targets), classes=tuple(classes))]


def relabelled(spec: SystemSpec, targets: Sequence[Trait], examples: Examples) -> Examples:
    """A crossed system learns from the utterances that have all its labels."""
    if not spec.crossed:
        return examples
    tables = [examples.labels.get(trait.name, {}) for trait in targets]
    known = (utt for utt in examples.utts if all(utt in table for table in tables))
    labels = {utt: CROSS.join(str(table[utt]) for table in tables) for utt in known}
    return replace(examples, labels={**examples.labels, _name(targets): labels})


def uncrossed(targets: Sequence[Trait], estimates: Estimates) -> Estimates:
    table = estimates.pop(_name(targets)).reshape(-1, *(len(trait.classes) for trait in targets))
    return estimates | {
        trait.name: np.einsum(table, range(table.ndim), [0, axis])
        for axis, trait in enumerate(targets, 1)
    }


def capped(train: Examples, traits: Sequence[Trait], cap: int, seed: int) -> Examples:
    """Each class keeps its label on at most `cap` utterances, drawn at random."""
    labels, order = dict(train.labels), np.random.default_rng(seed).permutation(train.utts).tolist()
    for name in (trait.name for trait in traits if trait.classes):
        taken: Counter[object] = Counter()
        kept = {}
        for utt in filter(labels[name].__contains__, order):
            taken[label := labels[name][utt]] += 1
            if taken[label] <= cap:
                kept[utt] = label
        labels[name] = kept
    return replace(train, labels=labels)


def _name(targets: Sequence[Trait]) -> str:
    return CROSS.join(trait.name for trait in targets)
