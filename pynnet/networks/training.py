"""The one training loop: it keeps the epoch that is best on dev, and resumes exactly."""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from pyfeat.checkpoints import Checkpoints
from pyfeat.corpus.traits import Trait
from pyfeat.errors import UserError
from pyfeat.files import atomic_write
from pyfeat.progress import Progress, log
from pynnet.networks.network import Network
from pynnet.scoring.metrics import selection_error
from pynnet.systems.specs import Training


@dataclass(frozen=True)
class Data:
    inputs: Tensor
    truths: Sequence[Tensor]  # per target; NaN is no label


def train(
    network: Network, plan: Training, data: Data, dev: Data | None, seed: int, scratch: Path
) -> None:
    """Leave `network` with its best epoch's weights or, without dev labels, its last one's."""
    _seed(seed, 0)
    network.initialise(data.truths)
    kind = {"sgd": torch.optim.SGD, "adam": torch.optim.Adam}[plan.optimiser]
    optimiser = kind(network.parameters(), lr=plan.learning_rate, fused=True)
    checkpoints = Checkpoints(scratch, _write_state, _read_state)
    best = None
    if state := checkpoints.resume(dict):
        network.load_state_dict(state["network"])
        optimiser.load_state_dict(state["optimiser"])
        best = state["best"]
    weights = [
        _class_weights(trait, truth) if trait.classes and plan.balance_classes else None
        for trait, truth in zip(network.targets, data.truths, strict=True)
    ]
    progress = Progress("epochs at most", plan.epochs, checkpoints.finished)
    while checkpoints.finished < min(plan.epochs, _best_epoch(checkpoints.history) + plan.patience):
        _seed(seed, checkpoints.finished + 1)
        loss = _epoch(network, optimiser, data, weights, plan.batch_size)
        if not math.isfinite(loss):
            raise UserError("the loss is no longer finite; lower this system's learning_rate")
        figures = {"loss": loss} | ({"dev_error": _error(network, dev)} if dev else {})
        if _best_epoch([*checkpoints.history, figures]) > checkpoints.finished:
            best = copy.deepcopy(network.state_dict())
        state = {"network": network.state_dict(), "optimiser": optimiser.state_dict(), "best": best}
        checkpoints.save(state, **figures)
        progress.advance()
    log.info("keeping epoch %d", _best_epoch(checkpoints.history))
    network.load_state_dict(best or {})


def _seed(seed: int, epoch: int) -> None:
    """Each epoch has its own random numbers, so that a resumed run draws the same ones."""
    torch.manual_seed(np.random.SeedSequence([seed, epoch]).generate_state(1)[0])


def _best_epoch(history: Sequence[dict[str, float]]) -> int:
    if not history or "dev_error" not in history[0]:
        return len(history)
    return 1 + int(np.argmin([epoch["dev_error"] for epoch in history]))


def _class_weights(trait: Trait, truth: Tensor) -> Tensor:
    counts = torch.bincount(truth[~truth.isnan()].long(), minlength=len(trait.classes))
    return counts.sum() / (counts.clamp(min=1) * counts.count_nonzero())


def _epoch(
    network: Network,
    optimiser: torch.optim.Optimizer,
    data: Data,
    class_weights: Sequence[Tensor | None],
    batch_size: int,
) -> float:
    network.train()
    losses = []
    for batch in torch.split(torch.randperm(len(data.inputs)).to(data.inputs.device), batch_size):
        parts = zip(
            network.targets, network(data.inputs[batch]), data.truths, class_weights, strict=True
        )
        loss = torch.stack([_loss(t, out, truth[batch], w) for t, out, truth, w in parts]).sum()
        optimiser.zero_grad()
        # A short last batch gets a short step.
        (loss / batch_size).backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        losses.append(loss.detach())
    return float(torch.stack(losses).sum()) / len(data.inputs)


def _loss(trait: Trait, output: Tensor, truth: Tensor, class_weights: Tensor | None) -> Tensor:
    known = ~truth.isnan()
    if not trait.classes:
        return functional.mse_loss(output[known, 0], truth[known], reduction="sum")
    return functional.cross_entropy(
        output[known], truth[known].long(), class_weights, reduction="sum"
    )


def _error(network: Network, dev: Data) -> float:
    """The product of the targets' errors, in which their units do not matter."""
    parts = zip(network.targets, network.estimate(dev.inputs), dev.truths, strict=True)
    errors = [selection_error(t, rows.numpy(), truth.cpu().numpy()) for t, rows, truth in parts]
    return float(np.nanprod(errors))


def _write_state(path: Path, state: dict[str, Any]) -> None:
    with atomic_write(path) as file:
        torch.save(state, file)


def _read_state(path: Path) -> dict[str, Any]:
    return dict(torch.load(path, map_location="cpu", weights_only=True))
