"""Pretraining of a tower's first layers as restricted Boltzmann machines (Hinton, 2010)."""

from itertools import islice, takewhile

import numpy as np
import torch
from torch import Tensor, nn

from pyfeat.progress import log
from pynnet.networks.feed import Feed
from pynnet.networks.layers import Dense
from pynnet.networks.network import Network

MAX_UTTERANCES, BATCH = 2048, 128
GAUSSIAN_RATE, BINARY_RATE, MOMENTUM = 0.003, 0.02, 0.5


@torch.no_grad()
def pretrain(network: Network, feed: Feed, rng: np.random.Generator) -> None:
    """One pass per layer over a sample of the training data."""
    for tower in network.towers:
        stack: list[nn.Module] = list(tower.children())
        layers = list(takewhile(lambda layer: isinstance(layer, Dense) and layer.rbm, stack))
        if not layers:
            continue
        batches = islice(feed.shuffled(BATCH, rng), MAX_UTTERANCES // BATCH)
        rows = torch.cat([network.joined(*network.tensors(k)).flatten(0, -2) for k in batches])
        rows = rows[torch.randperm(len(rows))]
        for depth, layer in enumerate(layers):
            assert isinstance(layer, Dense)
            error = fit_rbm(layer.linear, rows, is_gaussian=not depth)
            log.info("rbm %d: reconstruction error %.4g", depth + 1, error)
            if layer is not layers[-1]:
                rows = layer.linear(rows).sigmoid_()


@torch.no_grad()
def fit_rbm(linear: nn.Linear, rows: Tensor, is_gaussian: bool) -> float:
    """By one step of contrastive divergence. Gives the last batch's mean squared error."""
    origin, rate = rows.mean(dim=0), GAUSSIAN_RATE if is_gaussian else BINARY_RATE
    origin = origin if is_gaussian else origin.logit(1e-3)
    velocity = torch.zeros_like(linear.weight)
    for seen in torch.split(rows, BATCH):
        hidden = linear(seen).sigmoid_()
        dreamt = torch.addmm(origin, hidden.bernoulli(), linear.weight)
        dreamt = dreamt if is_gaussian else dreamt.sigmoid_()
        echo, step = linear(dreamt).sigmoid_(), rate / BATCH
        velocity.addmm_(hidden.T, seen, beta=MOMENTUM, alpha=step).addmm_(
            echo.T, dreamt, alpha=-step
        )
        linear.weight.add_(velocity)
        linear.bias.add_((hidden - echo).sum(dim=0), alpha=step)
        origin.add_((seen - dreamt).sum(dim=0), alpha=step)
    return float((seen - dreamt).square().mean())
