"""Layers over padded batches. What lies past an utterance's length never reaches its answer.

Each takes and gives values (batch, [time,] width) and lengths, and knows its output `width`.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from pyfeat.encoders import pretrained
from pyfeat.encoders.whisper import WhisperEncoder
from pyfeat.errors import UserError
from pynnet.systems import layer_specs as specs

_ACTIVATIONS = {"relu": nn.ReLU, "sigmoid": nn.Sigmoid, "linear": nn.Identity}


class Dense(nn.Module):
    def __init__(self, width: int, spec: specs.Dense) -> None:
        super().__init__()
        self.width, self.rbm = spec.dense, spec.rbm
        self.linear = nn.Linear(width, spec.dense)
        self.activation, self.dropout = _ACTIVATIONS[spec.activation](), nn.Dropout(spec.dropout)

    def forward(self, values: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        return self.dropout(self.activation(self.linear(values))), lengths


class Conv(nn.Module):
    """Over time, with ReLU and no padding."""

    def __init__(self, width: int, spec: specs.Conv) -> None:
        super().__init__()
        self.width, self.kernel, self.stride = spec.conv, spec.kernel, spec.stride
        # In two dimensions, since only they run on values as they lie, with the width last.
        self.conv = nn.Conv2d(width, spec.conv, (1, spec.kernel), (1, spec.stride))

    def forward(self, values: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        outputs = self.conv(values[:, None].permute(0, 3, 1, 2)).relu_()
        return outputs.permute(0, 2, 3, 1).squeeze(1), (lengths - self.kernel) // self.stride + 1


class Bilstm(nn.Module):
    """Two LSTMs, the second on each utterance reversed within its own length.

    torch's own bidirectional LSTM would start in the padding or, on packed sequences, leave its
    fused kernel on the CPU.
    """

    def __init__(self, width: int, spec: specs.Bilstm) -> None:
        super().__init__()
        self.width = 2 * spec.bilstm
        self.onward, self.backward = (nn.LSTM(width, spec.bilstm) for _ in range(2))

    def forward(self, values: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        count, steps = values.shape[:2]
        times = torch.arange(steps, device=values.device)[:, None]
        mirrored = torch.where(times < lengths, lengths - 1 - times, times)
        rows = (mirrored * count + torch.arange(count, device=values.device)).flatten()

        def reverse(by_time: Tensor) -> Tensor:
            return by_time.flatten(0, 1).index_select(0, rows).view_as(by_time)

        by_time = values.transpose(0, 1).contiguous()
        both = self.onward(by_time)[0], reverse(self.backward(reverse(by_time))[0])
        return torch.cat(both, dim=2).transpose(0, 1), lengths


class Attention(nn.Module):
    """A mean over time, weighted by a softmax of u . tanh(W h + b)."""

    def __init__(self, width: int, spec: specs.Attention) -> None:
        super().__init__()
        self.width = width
        self.projection, self.context = nn.Linear(width, width), nn.Linear(width, 1, bias=False)

    def forward(self, values: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        values = values.contiguous()
        scores = self.context(self.projection(values).tanh()).squeeze(2)
        padding = torch.arange(values.shape[1], device=values.device) >= lengths[:, None]
        weights = functional.softmax(scores.masked_fill(padding, -torch.inf), dim=1)
        return (weights[:, None] @ values).squeeze(1), lengths


class Pool(nn.Module):
    """The mean and the deviation over time."""

    def __init__(self, width: int, spec: specs.Pool) -> None:
        super().__init__()
        self.width = 2 * width

    def forward(self, values: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        inside = torch.arange(values.shape[1], device=values.device) < lengths[:, None]
        weights = (inside.float() / lengths[:, None])[:, :, None]
        means = (weights * values.float()).sum(dim=1, keepdim=True)
        deviations = ((weights * (values - means).square()).sum(dim=1, keepdim=True) + 1e-5).sqrt()
        return torch.cat([means, deviations], dim=2)[:, 0], lengths


class Whisper(nn.Module):
    """The first layers of Whisper's encoder, to be fine-tuned."""

    def __init__(self, width: int, spec: specs.Whisper) -> None:
        super().__init__()
        self.width, self._spec = spec.width, spec
        self.encoder = WhisperEncoder(width, spec.width, spec.whisper, spec.stride)
        self.norm = nn.LayerNorm(spec.width)

    def load_pretrained(self) -> None:
        if not (name := self._spec.pretrained):
            return
        model = pretrained.first_layers(name, self._spec.whisper)
        weights = pretrained.whisper_weights(model) if model.config.model_type == "whisper" else {}
        try:
            self.encoder.load_state_dict(weights)
        except RuntimeError:
            raise UserError(
                f"{name} is no Whisper of 80 mel bands, width {self.width} and at least "
                f"{self._spec.whisper} layers; mend this system's whisper layer"
            ) from None

    def forward(self, values: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        *_, states = self.encoder.states(values, lengths)
        return self.norm(states), (lengths - 1) // self._spec.stride + 1


class Cnn(nn.Module):
    """Without padding; each convolution is followed by its max pooling."""

    def __init__(self, width: int, spec: specs.Cnn) -> None:
        super().__init__()
        self.shape = channels, rows, columns = 1, width // spec.columns, spec.columns
        self.steps = nn.Sequential()
        for step in spec.cnn:
            self.steps.append(nn.Conv2d(channels, step.filters, step.kernel))
            if step.pool != (1, 1):
                self.steps.append(nn.MaxPool2d(step.pool))
            self.steps.append(_ACTIVATIONS[step.activation]())
            channels, rows = step.filters, (rows - step.kernel[0] + 1) // step.pool[0]
            columns = (columns - step.kernel[1] + 1) // step.pool[1]
        if width % spec.columns or min(rows, columns) < 1:
            raise UserError(
                f"a cnn of {spec.columns} columns, with these kernels, does not fit its input of "
                f"{width} values; mend this system's cnn layer"
            )
        self.width = channels * rows * columns

    def forward(self, values: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        images = self.steps(values.reshape(-1, *self.shape))
        return images.reshape(*values.shape[:-1], self.width), lengths


class Stack(nn.ModuleList):
    """Layers in a row, from their specs."""

    def __init__(self, width: int, layers: "list[specs.Layer] | list[specs.Dense]") -> None:
        super().__init__()
        for spec in layers:
            layer = _MODULES[type(spec)](width, spec)
            self.append(layer)
            width = layer.width
        self.width = width

    def forward(self, values: Tensor, lengths: Tensor) -> Tensor:
        for layer in self:
            values, lengths = layer(values, lengths)
        return values


_MODULES: dict[type, type] = {
    specs.Dense: Dense,
    specs.Conv: Conv,
    specs.Bilstm: Bilstm,
    specs.Attention: Attention,
    specs.Pool: Pool,
    specs.Cnn: Cnn,
    specs.Whisper: Whisper,
}
