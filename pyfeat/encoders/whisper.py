"""Whisper's encoder, for input of any length up to 30 s and to any depth.

The library's own class takes exactly 30 s, and its import takes longer than a prediction. Names
here are those of its weights.
"""

import math
from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn import functional

HEAD_WIDTH = 64  # in every size of Whisper


class _Attention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.heads = max(width // HEAD_WIDTH, 1)
        self.q_proj, self.v_proj, self.out_proj = (nn.Linear(width, width) for _ in range(3))
        self.k_proj = nn.Linear(width, width, bias=False)

    def forward(self, values: Tensor, heard: Tensor | None) -> Tensor:
        query, key, value = (
            project(values)
            .reshape(values.shape[0], values.shape[1], self.heads, -1)
            .transpose(1, 2)
            for project in (self.q_proj, self.k_proj, self.v_proj)
        )
        mixed = functional.scaled_dot_product_attention(query, key, value, heard)
        return torch.as_tensor(self.out_proj(mixed.transpose(1, 2).flatten(2)))


class _Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.self_attn = _Attention(width)
        self.self_attn_layer_norm, self.final_layer_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.fc1, self.fc2 = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)

    def forward(self, values: Tensor, heard: Tensor | None) -> Tensor:
        values = values + self.self_attn(self.self_attn_layer_norm(values), heard)
        return torch.add(values, self.fc2(functional.gelu(self.fc1(self.final_layer_norm(values)))))


class WhisperEncoder(nn.Module):
    def __init__(self, bands: int, width: int, depth: int, stride: int = 2) -> None:
        """Whisper's own stride is 2 frames; a longer one is faster, once it is trained for."""
        super().__init__()
        self.stride = stride
        self.conv1 = nn.Conv1d(bands, width, 3, padding=1)
        self.conv2 = nn.Conv1d(width, width, 3, stride=stride, padding=1)
        self.layers = nn.ModuleList(_Block(width) for _ in range(depth))

    def states(self, spectra: Tensor, lengths: Tensor | None = None) -> Iterator[Tensor]:
        """After the convolutions and after each layer: (batch, a step per stride, width).

        `spectra` is (batch, frames, bands), with zeros past each utterance's length.
        """
        values, heard = functional.gelu(self.conv1(spectra.transpose(1, 2))), None
        if lengths is not None:
            inside = torch.arange(spectra.shape[1], device=spectra.device) < lengths[:, None]
            values, heard = values * inside[:, None], inside[:, None, None, :: self.stride]
        values = functional.gelu(self.conv2(values)).transpose(1, 2)
        yield values
        values = values + _positions(values.shape[1], self.conv2.out_channels, values.device)
        for layer in self.layers:
            yield (values := layer(values, heard))


def _positions(steps: int, width: int, device: torch.device) -> Tensor:
    slowing = torch.arange(width // 2, device=device) * (-math.log(10000) / (width // 2 - 1))
    angles = torch.arange(steps, device=device)[:, None] * slowing.exp()
    return torch.cat([angles.sin(), angles.cos()], dim=1)
