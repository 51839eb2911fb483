"""A network as its YAML file describes it: a branch per input, shared layers, a head per target."""

from collections.abc import Iterator, Mapping, Sequence

import torch
from torch import Tensor, nn

from pyfeat.corpus.traits import Trait
from pynnet.networks.feed import Batch
from pynnet.networks.layers import Stack
from pynnet.systems.specs import NetworkSpec


class Network(nn.Module):
    def __init__(
        self, spec: NetworkSpec, widths: Mapping[str, int], targets: Sequence[Trait]
    ) -> None:
        super().__init__()
        self.inputs, self.targets = spec.inputs, targets
        branches = [Stack(widths[name], spec.branches.get(name, [])) for name in spec.inputs]
        self.branches = nn.ModuleList(branches)
        self.body = Stack(sum(branch.width for branch in branches), spec.layers)
        heads = [Stack(self.body.width, spec.heads.get(trait.name, [])) for trait in targets]
        self.heads = nn.ModuleList(heads)
        self.outputs = nn.ModuleList(
            nn.Linear(head.width, len(trait.classes) or 1)
            for head, trait in zip(heads, targets, strict=True)
        )

    def forward(self, batch: Batch) -> list[Tensor]:
        """Per target, logits or a column of scaled numbers."""
        parts = zip(self.inputs, self.branches, strict=True)
        joined = torch.cat([branch(batch.values[k], batch.lengths) for k, branch in parts], dim=1)
        shared = self.body(joined, batch.lengths)
        ends = zip(self.heads, self.outputs, strict=True)
        return [output(head(shared, batch.lengths)) for head, output in ends]

    @torch.no_grad()
    def initialise(self) -> None:
        """As Keras does, which the thesis used."""
        for name, weights in self.named_parameters():
            if "weight_hh" in name:
                nn.init.orthogonal_(weights)
            elif weights.ndim > 1:
                nn.init.xavier_uniform_(weights)
            else:
                weights.zero_()
            if "bias_ih" in name:
                weights.chunk(4)[1].fill_(1)  # the forget gate

    def kernels(self) -> Iterator[Tensor]:
        return (module.weight for module in self.modules() if isinstance(module, nn.Conv2d))
