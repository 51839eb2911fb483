"""An epoch of each network on one core, beside the same layers in plain eager torch.

Usage: epochs.py WORK [SYSTEM...]. The plain loop has torch's own optimisers and random batches,
padded to their longest utterance. Its batches are made beforehand; ours are timed too.
"""

import copy
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from matrix_peak import peak_gflops
from pynnet.networks.feed import Batch, Feed, fit_scalers
from pynnet.networks.kind import new_network
from pynnet.networks.network import Network
from pynnet.networks.objective import Objective, fit_number_scalers
from pynnet.networks.optimiser import Optimiser
from pynnet.networks.training import run_epoch
from pynnet.recipe.work import Work
from pynnet.systems.contract import Fitting
from pynnet.systems.specs import NetworkSpec, Training
from pynnet.systems.targets import learnable_targets
from pynnet.text_tables import markdown

ROUNDS = 3  # the first, which warms up, is not counted


def plain_loop(
    network: Network, plan: Training, objective: Objective, batches: Sequence[Batch]
) -> Callable[[], None]:
    kind: Any = {"sgd": torch.optim.SGD, "adam": torch.optim.Adam}[plan.optimiser]
    optimiser = kind(network.parameters(), lr=plan.learning_rate)

    def epoch() -> None:
        for batch in batches:
            optimiser.zero_grad()
            torch.autograd.backward(objective.loss(network(batch), batch.rows) / plan.batch_size)
            optimiser.step()

    return epoch


def gigaflops(network: Network, epoch: Callable[[], object]) -> float:
    """Of the products with weights: forwards, for the weights, and back to the input."""
    counts = []

    def count(layer: Any, inputs: Any, output: Any) -> None:
        is_lstm = isinstance(layer, nn.LSTM)
        places = output[0].numel() / layer.hidden_size if is_lstm else output.numel()
        weights = sum(each.numel() for each in layer.parameters() if each.ndim > 1)
        products = 2 + (inputs[0].requires_grad or is_lstm)
        counts.append(2 * products * weights * places / (1 if is_lstm else len(layer.weight)))

    kinds = nn.Linear, nn.Conv1d, nn.Conv2d, nn.LSTM
    hooks = [k.register_forward_hook(count) for k in network.modules() if isinstance(k, kinds)]
    epoch()
    for hook in hooks:
        hook.remove()
    return float(sum(counts)) / 1e9


def timed(epoch: Callable[[], object]) -> float:
    began = time.perf_counter()
    epoch()
    return time.perf_counter() - began


def compare(work: Work, spec: NetworkSpec) -> list[str]:
    train = work.examples("train", spec.training_streams)
    targets = learnable_targets(spec, Fitting(work.traits, train, train, work.exp))
    plan, rng = spec.training.model_copy(update={"half": False}), np.random.default_rng(0)
    scalers = fit_scalers(spec, train) | fit_number_scalers(targets, plan, train)
    feed, network = Feed(spec, scalers, train), new_network(spec, targets, scalers)
    network.initialise()
    objective = Objective(targets, plan, scalers, train, "cpu", softened=True)
    batches = list(feed.shuffled(plan.batch_size, rng, pooled=1))
    plain = plain_loop(copy.deepcopy(network), plan, objective, batches)
    optimiser, rates = Optimiser(network, plan), [plan.learning_rate] * len(batches)

    def ours() -> float:
        return run_epoch(network, optimiser, feed, objective, plan, rng, rates)

    work_done, _ = gigaflops(network, ours), plain()
    rounds = [(timed(plain), timed(ours), peak_gflops(1)) for _ in range(ROUNDS - 1)]
    theirs, own, peak = np.mean(rounds, axis=0)
    return [f"{theirs:.2f}", f"{own:.2f}", f"{theirs / own:.1f}x", f"{work_done / own / peak:.0%}"]


def main() -> None:
    work = Work.existing(sys.argv[1])
    shapes: dict[str, tuple[str, NetworkSpec]] = {}
    torch.set_num_threads(1)
    for name in sys.argv[2:] or work.trained_systems():
        if isinstance(spec := work.settings.system[name], NetworkSpec):
            layers = spec.inputs, spec.branches, spec.towers, spec.layers, spec.training.batch_size
            shapes.setdefault(repr(layers), (name, spec))
    header = ["network", "plain, s", "voxage, s", "", "share of the peak"]
    print(markdown([header, *([name, *compare(work, spec)] for name, spec in shapes.values())]))


if __name__ == "__main__":
    main()
