"""SGD and Adam on torch's fused kernels. Its classes take seconds to import its compiler."""

from typing import Any

import torch
from torch import Tensor
from torch.optim.adam import adam
from torch.optim.sgd import sgd

from pynnet.networks.network import Network
from pynnet.systems.specs import Training

_ADAM: dict[str, Any] = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "amsgrad": False}
_SGD: dict[str, Any] = {"momentum": 0, "dampening": 0, "nesterov": False}


class Optimiser:
    def __init__(self, network: Network, plan: Training) -> None:
        kernels = list(network.kernels())
        others = [weights for weights in network.parameters() if weights not in set(kernels)]
        self._weights = [*others, *kernels]
        # The gradient of conv_l2 times the sum of their squares.
        self._decays = [0.0] * len(others) + [2 * plan.conv_l2] * len(kernels)
        self._state = (
            dict(enumerate(map(_at_rest, self._weights))) if plan.optimiser == "adam" else {}
        )

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Follows the gradients, and clears them."""
        for decay in set(self._decays):
            own = enumerate(zip(self._weights, self._decays, strict=True))
            gradients = {k: w.grad for k, (w, each) in own if each == decay and w.grad is not None}
            moved: list[Any] = [[self._weights[k] for k in gradients], list(gradients.values())]
            common: dict[str, Any] = {"lr": rate, "weight_decay": decay, "maximize": False}
            if self._state:
                means, squares, steps = (
                    [self._state[k][name] for k in gradients]
                    for name in ("exp_avg", "exp_avg_sq", "step")
                )
                adam(moved[0], moved[1], means, squares, [], steps, fused=True, **common | _ADAM)
            else:
                sgd(moved[0], moved[1], [None] * len(gradients), fused=True, **common | _SGD)
        for weights in self._weights:
            weights.grad = None

    def state_dict(self) -> dict[str, Any]:
        return {"state": self._state}

    def load_state_dict(self, saved: dict[str, Any]) -> None:
        for number, tensors in saved["state"].items():
            for name, tensor in tensors.items():
                self._state[number][name].copy_(tensor)


def _at_rest(weights: Tensor) -> dict[str, Tensor]:
    moments = {name: torch.zeros_like(weights) for name in ("exp_avg", "exp_avg_sq")}
    return {"step": torch.zeros((), device=weights.device), **moments}
