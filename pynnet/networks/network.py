"""A network as its YAML file describes it, with one output layer per target."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from pyfeat.corpus.traits import Trait
from pynnet.systems.specs import Dense

_ACTIVATIONS = {"relu": nn.ReLU, "sigmoid": nn.Sigmoid, "linear": nn.Identity}


class Network(nn.Module):
    def __init__(self, width: int, layers: Sequence[Dense], targets: Sequence[Trait]) -> None:
        super().__init__()
        self.targets = targets
        self.body = nn.Sequential()
        for layer in layers:
            self.body.append(nn.Linear(width, layer.dense))
            self.body.append(_ACTIVATIONS[layer.activation]())
            self.body.append(nn.Dropout(layer.dropout))
            width = layer.dense
        self.heads = nn.ModuleList(nn.Linear(width, len(trait.classes) or 1) for trait in targets)

    def forward(self, inputs: Tensor) -> list[Tensor]:
        """Per target, logits or a column of numbers."""
        hidden = self.body(inputs)
        return [head(hidden) for head in self.heads]

    @torch.no_grad()
    def initialise(self, truths: Sequence[Tensor]) -> None:
        """As Keras does, which the thesis used; but a number starts at its mean, not at zero."""
        for module in self.modules():
            if isinstance(module, nn.Linear):
                nn.init.xavier_uniform_(module.weight)
                nn.init.zeros_(module.bias)
        for trait, head, truth in zip(self.targets, self.heads, truths, strict=True):
            if not trait.classes:
                head.get_parameter("bias").fill_(truth.nanmean())

    @torch.no_grad()
    def estimate(self, inputs: Tensor, batch_size: int = 512) -> list[Tensor]:
        """Per target, probabilities or numbers."""
        self.eval()
        parts = zip(*(self(batch) for batch in torch.split(inputs, batch_size)), strict=True)
        outputs = (torch.cat(part).cpu() for part in parts)
        return [
            output.softmax(dim=1) if trait.classes else output[:, 0]
            for trait, output in zip(self.targets, outputs, strict=True)
        ]
