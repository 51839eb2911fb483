"""SGD and Adam on torch's fused kernels. Its classes take seconds to import its compiler."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.adam import adam
from torch.optim.sgd import sgd

from pynnet.networks.network import Network
from pynnet.systems.specs import Training

LARGE_LAYER = 1 << 17  # weights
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
        self._factors: list[tuple[Tensor, Tensor, Tensor]] = []
        for layer in network.modules() if plan.optimiser == "sgd" else ():
            if (
                isinstance(layer, nn.Linear)
                and layer.weight.numel() >= LARGE_LAYER
                and layer.bias is not None
            ):
                layer.weight.requires_grad_(False)
                layer.register_forward_hook(self._keep_factors)

    def _keep_factors(self, layer: Any, inputs: tuple[Tensor, ...], outputs: Any) -> None:
        """A dense layer's gradient is a product, which SGD can add in place and never store."""
        if outputs.requires_grad:
            values = inputs[0].detach()
            outputs.register_hook(lambda slope: self._factors.append((layer.weight, values, slope)))

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Follows the gradients, and clears them."""
        for weights, *factors in self._factors:
            values, slopes = (each.flatten(0, -2).float() for each in factors)
            weights.addmm_(slopes.T, values, alpha=-rate)
        self._factors.clear()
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
