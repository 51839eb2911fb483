"""The one training loop: it keeps the epoch that is best on dev, and resumes exactly."""

import copy
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from pyfeat.checkpoints import Checkpoints
from pyfeat.errors import UserError
from pyfeat.files import atomic_write
from pyfeat.progress import Progress, log
from pynnet.networks.feed import Feed
from pynnet.networks.network import Network
from pynnet.networks.objective import Objective
from pynnet.networks.optimiser import Optimiser
from pynnet.networks.rbm import pretrain
from pynnet.systems.specs import Training

type History = Sequence[dict[str, float]]
type Judge = Callable[[Network], dict[str, float]]  # gives dev_loss and dev_error


def train(
    network: Network,
    plan: Training,
    feed: Feed,
    objective: Objective,
    judge: Judge | None,
    seed: int,
    scratch: Path,
) -> int:
    """Leave `network` with its best epoch's weights, or with no judge its last's, and say which."""
    rng = _seed(seed, 0)
    network.initialise()
    network.to(objective.device)
    checkpoints = Checkpoints(scratch, _write_state, _read_state)
    if not checkpoints.finished:
        pretrain(network, feed, rng)
    averaged = copy.deepcopy(network) if plan.averaging else network
    optimiser = Optimiser(network, plan)
    parts: dict[str, Any] = {"network": network, "averaged": averaged, "optimiser": optimiser}
    best = None
    if state := checkpoints.resume(dict):
        for name, part in parts.items():
            part.load_state_dict(state[name])
        best = state["best"]
    history = checkpoints.history
    progress = Progress("epochs at most", plan.epochs, checkpoints.finished)
    while len(history) < min(plan.epochs, _best_epoch(history, plan) + plan.patience):
        rng = _seed(seed, len(history) + 1)
        rates = _learning_rate(history, plan) * _shares_of_rate(len(history), len(feed), plan)
        loss = run_epoch(network, optimiser, feed, objective, plan, rng, rates.tolist())
        if not math.isfinite(loss):
            raise UserError("the loss is no longer finite; lower this system's learning_rate")
        if plan.averaging:
            _blend(averaged, network, max(1 - plan.averaging, 1 / (len(history) + 1)))
        figures = {"loss": loss} | (judge(averaged) if judge else {})
        if _best_epoch([*history, figures], plan) > len(history):
            best = copy.deepcopy(averaged.state_dict())
        state = {name: part.state_dict() for name, part in parts.items()}
        checkpoints.save(state | {"best": best}, **figures)
        progress.advance()
    log.info("keeping epoch %d", kept := _best_epoch(history, plan))
    network.load_state_dict(best or {})
    return kept


def _seed(seed: int, epoch: int) -> np.random.Generator:
    """Each epoch has its own random numbers, so that a resumed run draws the same ones."""
    rng = np.random.default_rng([seed, epoch])
    torch.manual_seed(rng.integers(2**32))
    return rng


def _learning_rate(history: History, plan: Training) -> float:
    rate, lowest, waited = plan.learning_rate, math.inf, 0
    if not plan.plateau:
        return rate
    for loss in (epoch.get("dev_loss", epoch["loss"]) for epoch in history):
        lowest, waited = (loss, 0) if loss < lowest else (lowest, waited + 1)
        if waited == plan.plateau.patience:
            rate, waited = min(rate, max(rate * plan.plateau.factor, plan.plateau.floor)), 0
    return rate


def _shares_of_rate(finished: int, utterances: int, plan: Training) -> np.ndarray:
    """For each batch of the next epoch."""
    batches = -(-utterances // plan.batch_size)
    if not plan.cosine:
        return np.ones(batches)
    epochs = finished + (np.arange(batches) + 0.5) / batches
    return np.asarray(epochs.clip(max=1) * (1 + np.cos(np.pi * epochs / plan.epochs)) / 2)


def _best_epoch(history: History, plan: Training) -> int:
    """Of epochs with the same error, the one with the lowest loss."""
    if not history or "dev_loss" not in history[0]:
        return len(history)
    ranks = [(epoch[f"dev_{plan.choose_by}"], epoch["dev_loss"]) for epoch in history]
    return 1 + ranks.index(min(ranks))


def run_epoch(
    network: Network,
    optimiser: Optimiser,
    feed: Feed,
    objective: Objective,
    plan: Training,
    rng: np.random.Generator,
    rates: Sequence[float],
) -> float:
    network.train()
    losses = []
    device = torch.device(objective.device).type
    for batch, rate in zip(feed.shuffled(plan.batch_size, rng), rates, strict=True):
        with torch.autocast(device, torch.bfloat16, enabled=plan.half):
            outputs = network(batch)
        loss = objective.loss([output.float() for output in outputs], batch.rows)
        # A short last batch gets a short step.
        (loss / plan.batch_size).backward()  # type: ignore[no-untyped-call]
        optimiser.step(rate)
        losses.append(loss.detach())
    return float(torch.stack(losses).sum()) / len(feed)


@torch.no_grad()
def _blend(averaged: Network, network: Network, share: float) -> None:
    for mean, weights in zip(averaged.parameters(), network.parameters(), strict=True):
        mean.lerp_(weights, share)


def _write_state(path: Path, state: dict[str, Any]) -> None:
    with atomic_write(path) as file:
        torch.save(state, file)


def _read_state(path: Path) -> dict[str, Any]:
    return dict(torch.load(path, map_location="cpu", weights_only=True))
