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
        self.body = Stack(sum(branch.width for branch in branches), spec.layers)
        heads = [Stack(self.body.width, spec.heads.get(name, [])) for name in targets]
        self.heads = nn.ModuleList(heads)
        self.outputs = nn.ModuleList(
            nn.Linear(head.width, width)
            for head, width in zip(heads, targets.values(), strict=True)
        )

    def forward(self, batch: Batch) -> list[Tensor]:
        device = next(self.parameters()).device
        values = [torch.as_tensor(batch.values[name], device=device) for name in self.inputs]
        return self.on_tensors(values, torch.as_tensor(batch.lengths, device=device))

    def on_tensors(self, values: Sequence[Tensor], lengths: Tensor) -> list[Tensor]:
        """Per target, logits or a column of scaled numbers."""
        parts = zip(self.branches, values, strict=True)
        shared = self.body(torch.cat([branch(v, lengths) for branch, v in parts], dim=1), lengths)
        ends = zip(self.heads, self.outputs, strict=True)
        return [output(head(shared, lengths)) for head, output in ends]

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
