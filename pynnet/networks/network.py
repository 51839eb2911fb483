"""A network as its YAML file describes it: a branch per input, shared layers, a head per target."""

from collections.abc import Iterator, Mapping, Sequence

import torch
from torch import Tensor, nn

from pynnet.networks.feed import Batch
from pynnet.networks.layers import Stack, Whisper
from pynnet.systems.specs import NetworkSpec


class Network(nn.Module):
    def __init__(
        self, spec: NetworkSpec, widths: Mapping[str, int], targets: Mapping[str, int]
    ) -> None:
        """From the width of each input, and of each target's output."""
        super().__init__()
        self.inputs = spec.inputs
        branches = [Stack(widths[name], spec.branches.get(name, [])) for name in spec.inputs]
        self.branches = nn.ModuleList(branches)
        width = sum(branch.width for branch in branches)
        towers = [Stack(width, layers) for layers in spec.towers]
        self.towers, self._is_sum = nn.ModuleList(towers), spec.join == "sum"
        if towers:
            width = towers[0].width if self._is_sum else sum(tower.width for tower in towers)
        self.body, self._publishes = Stack(width, spec.layers), spec.publishes
        heads = [Stack(self.body.width, spec.heads.get(name, spec.each_head)) for name in targets]
        self.heads = nn.ModuleList(heads)
        self.outputs = nn.ModuleList(
            nn.Linear(head.width, width)
            for head, width in zip(heads, targets.values(), strict=True)
        )

    def forward(self, batch: Batch) -> list[Tensor]:
        return self.on_tensors(*self.tensors(batch))

    def tensors(self, batch: Batch) -> tuple[list[Tensor], Tensor]:
        device = next(self.parameters()).device
        values = [torch.as_tensor(batch.values[name], device=device) for name in self.inputs]
        return values, torch.as_tensor(batch.lengths, device=device)

    def joined(self, values: Sequence[Tensor], lengths: Tensor) -> Tensor:
        parts = zip(self.branches, values, strict=True)
        return torch.cat([branch(value, lengths) for branch, value in parts], dim=-1)

    def on_tensors(self, values: Sequence[Tensor], lengths: Tensor) -> list[Tensor]:
        """Per target, logits or a column of scaled numbers; then the stream, if it gives one."""
        middle = self.joined(values, lengths)
        if tops := [tower(middle, lengths) for tower in self.towers]:
            middle = torch.stack(tops).sum(dim=0) if self._is_sum else torch.cat(tops, dim=-1)
        shared, ends = self.body(middle, lengths), zip(self.heads, self.outputs, strict=True)
        return [output(head(shared, lengths)) for head, output in ends] + [middle] * self._publishes

    @torch.no_grad()
    def initialise(self) -> None:
        """As Keras does, which the thesis used."""
        for name, weights in self.named_parameters():
            if "weight_hh" in name:
                nn.init.orthogonal_(weights)
            elif weights.ndim > 1:
                nn.init.xavier_uniform_(weights)
            elif "bias" in name:
                weights.zero_()
            if "bias_ih" in name:
                weights.chunk(4)[1].fill_(1)  # the forget gate
        for module in self.modules():
            if isinstance(module, Whisper):
                module.load_pretrained()

    def kernels(self) -> Iterator[Tensor]:
        return (module.weight for module in self.modules() if isinstance(module, nn.Conv2d))
