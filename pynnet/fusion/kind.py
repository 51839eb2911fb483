"""Ensembles as a kind of system: averages, stacks, votes and gates over other systems' answers."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from pyfeat.corpus.traits import Trait
from pyfeat.errors import UserError, some
from pyfeat.progress import log
from pynnet.fusion.search import searched_weights
from pynnet.fusion.stacking import stacked, stacked_weights
from pynnet.scoring.metrics import metrics
from pynnet.systems.contract import Arrays, Estimates, Examples, Fitted, Fitting
from pynnet.systems.specs import FusionSpec, Gate

TIE_BONUS = 0.01  # of the lightest vote


def present_members(spec: FusionSpec, trait: Trait, answers: Mapping[str, Estimates]) -> list[str]:
    """The members that answer for `trait`; none, if the rule cannot do with only those."""

    def gives(system: str, name: str) -> bool:
        return name in answers.get(system, {})

    present = [name for name in spec.members if gives(name, _read_trait(spec, name, trait))]
    if spec.gate and not (
        gives(spec.gate.system, spec.gate.trait) and len(present) == len(spec.members)
    ):
        return []
    return [] if spec.rule == "vote" and not trait.classes else present


def fit(spec: FusionSpec, targets: Sequence[Trait], fitting: Fitting) -> Fitted:
    arrays, used = {}, set()
    for trait in targets:
        dev = fitting.dev.where(~np.isnan(fitting.dev.truth(trait)))
        present = present_members(spec, trait, dev.answers)
        if spec.rule not in ("search", "stack") and (absent := set(spec.members) - set(present)):
            log.info("%s: no answers from %s", trait.name, some(absent, len(absent)))
        weights = np.array([spec.members[name].weight for name in present], float)
        if _is_stacked(spec, trait):
            weights /= weights.sum()
        if dev.utts and spec.rule in ("search", "stack", "vote"):
            opinions = np.array([_opinion(spec, name, trait, dev) for name in present])
            if spec.rule != "vote":
                weigh = stacked_weights if _is_stacked(spec, trait) else searched_weights
                weights = weigh(opinions, dev.truth(trait), dev.unit_column())
            else:
                weights = _break_ties(weights, _accuracies(trait, opinions, dev.truth(trait)))
        elif spec.rule == "vote":
            weights = _break_ties(weights, np.zeros(len(present)))
        if spec.ties in present:
            weights[present.index(spec.ties)] += 2 * TIE_BONUS * weights.min()
        chosen = {name: weight for name, weight in zip(present, weights, strict=True) if weight}
        arrays[f"{trait.name}.weights"] = np.array([chosen.get(name, 0) for name in spec.members])
        log.info("%s: %s", trait.name, ", ".join(f"{k} {v:.3g}" for k, v in chosen.items()))
        used |= set(chosen)
    if spec.gate:
        arrays["routes"] = _routes(spec, spec.gate, fitting.traits[spec.gate.trait])
        used.add(spec.gate.system)
    return Fitted(arrays, {}, sorted(used))


def load(
    spec: FusionSpec, targets: Sequence[Trait], arrays: Arrays, device: str
) -> Callable[[Examples], Estimates]:
    def combine(trait: Trait, examples: Examples) -> np.ndarray:
        weights = arrays[f"{trait.name}.weights"]
        shares = np.tile(weights, (len(examples.utts), 1))
        if spec.gate:
            chances = examples.answers[spec.gate.system][spec.gate.trait]
            taken = chances if spec.rule == "soft_gate" else _one_hot(chances)
            shares *= taken @ arrays["routes"]
        names = [name for name, weight in zip(spec.members, weights, strict=True) if weight]
        opinions = np.array([_opinion(spec, name, trait, examples) for name in names])
        if _is_stacked(spec, trait):
            return stacked(weights[weights > 0], opinions)
        shares = shares[:, weights > 0] / shares.sum(axis=1, keepdims=True)
        return np.asarray(np.einsum("um,mu...->u...", shares, opinions))

    return lambda examples: {trait.name: combine(trait, examples) for trait in targets}


def _is_stacked(spec: FusionSpec, trait: Trait) -> bool:
    """For a number, a stack searches for the weights of an average."""
    return spec.rule == "stack" and bool(trait.classes)


def _read_trait(spec: FusionSpec, member: str, trait: Trait) -> str:
    return (spec.members[member].answer == "number" and trait.source) or trait.name


def _opinion(spec: FusionSpec, member: str, trait: Trait, examples: Examples) -> np.ndarray:
    rows = examples.answers[member][_read_trait(spec, member, trait)]
    if not trait.classes:
        return rows
    if rows.ndim == 1:
        return np.eye(len(trait.classes))[list(map(trait.class_of_estimate, rows.tolist()))]
    decides = spec.rule == "vote" or spec.members[member].answer == "decision"
    return _one_hot(rows) if decides else rows


def _one_hot(rows: np.ndarray) -> np.ndarray:
    return np.asarray(np.eye(rows.shape[1])[rows.argmax(axis=1)])


def _accuracies(trait: Trait, opinions: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return np.array([metrics(trait, rows, truth)["accuracy"].value() for rows in opinions])


def _break_ties(weights: np.ndarray, merits: np.ndarray) -> np.ndarray:
    """Each member gains a little, and more than all those of less merit together."""
    ranks = np.argsort(np.argsort(-merits, kind="stable"))
    return np.asarray(weights + TIE_BONUS * weights.min() / 2.0**ranks)


def _routes(spec: FusionSpec, gate: Gate, trait: Trait) -> np.ndarray:
    """A row per class of the gate's trait, with 1 for the member that it leads to."""
    if not trait.classes or set(trait.classes) - set(gate.members):
        classes = some(trait.classes, 10) or "it has none"
        raise UserError(f"gate.members needs a member for each class of {trait.name}: {classes}")
    return np.array([[gate.members[k] == name for name in spec.members] for k in trait.classes])
