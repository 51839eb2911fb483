"""The stream `encoder`: the mean and deviation over time of each layer of a pretrained encoder."""

import json
import re
import threading
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from pyfeat.device import require_device
from pyfeat.encoders import pretrained
from pyfeat.encoders.settings import EncoderSettings
from pyfeat.encoders.whisper import WhisperEncoder
from pyfeat.errors import UserError
from pyfeat.files import ARCHIVE_FAULTS, atomic_write
from pyfeat.frontend.excerpt import RATE
from pyfeat.frontend.logmel import logmel

WHISPER_FILE = "whisper.npz"
# Keys of a config by which the library would fetch kernels, or load other modules and files.
_CODE = re.compile("^_|implementation|quantization|auto_map|transformers_weights")


def keep_encoder(settings: EncoderSettings, folder: Path) -> None:
    """Save the layers that are used, so that nothing later needs the hub or the user's folder."""
    model = pretrained.first_layers(settings.model, settings.depth)
    if model.config.model_type == "whisper":
        arrays = {k: tensor.numpy() for k, tensor in pretrained.whisper_weights(model).items()}
        with atomic_write(folder / WHISPER_FILE) as file:
            np.savez(file, allow_pickle=False, **arrays)
        return
    pretrained.load(pretrained.library().AutoFeatureExtractor, settings.model).save_pretrained(
        folder
    )
    model.save_pretrained(folder)


class Pooling:
    """Of a folder that `keep_encoder` wrote. Threads may call it at once."""

    def __init__(self, folder: Path, device: str = "cpu") -> None:
        self._turn = threading.Lock()  # torch has its own threads
        load = _whisper if (folder / WHISPER_FILE).exists() else _wav2vec2
        try:
            self._states = load(folder, require_device(device))
        except ARCHIVE_FAULTS as error:
            raise UserError(f"{folder} is damaged ({error}); copy or make it again") from None

    @torch.inference_mode()
    def __call__(self, speech: np.ndarray) -> np.ndarray:
        with self._turn:
            states = torch.cat([*self._states(speech)])
        means = states.mean(dim=1, keepdim=True)
        deviations = (states - means).square_().mean(dim=1, keepdim=True).sqrt()
        return torch.cat([means, deviations], dim=1).flatten().cpu().numpy()


class _OneDnnLinear(nn.Module):
    """On AMD's processors, oneDNN multiplies twice as fast as torch's default library."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = layer.weight.detach().to_mkldnn(), layer.bias

    def forward(self, values: Tensor) -> Tensor:
        return nn.functional.linear(values.to_mkldnn(), self.weight, self.bias).to_dense()


def _whisper(folder: Path, device: str) -> Callable[[np.ndarray], Iterable[Tensor]]:
    with np.load(folder / WHISPER_FILE, allow_pickle=False) as arrays:
        weights = {name: torch.from_numpy(array) for name, array in arrays.items()}
    width, bands, _ = weights["conv1.weight"].shape
    with torch.device("meta"):
        encoder = WhisperEncoder(bands, width, sum(k.endswith("fc1.bias") for k in weights))
    encoder.load_state_dict(weights, assign=True)
    encoder.to(device)
    if device == "cpu" and torch.backends.mkldnn.is_available():  # type: ignore[no-untyped-call]
        for name, layer in list(encoder.named_modules()):
            if isinstance(layer, nn.Linear):
                encoder.set_submodule(name, _OneDnnLinear(layer))
    return lambda speech: encoder.states(torch.tensor(logmel(speech, bands)[None], device=device))


def _wav2vec2(folder: Path, device: str) -> Callable[[np.ndarray], Iterable[Tensor]]:
    transformers = pretrained.library()
    local = {"local_files_only": True, "trust_remote_code": False}
    scale = transformers.AutoFeatureExtractor.from_pretrained(folder, **local)
    values = json.loads((folder / "config.json").read_bytes())
    config = transformers.AutoConfig.for_model(
        **{k: values[k] for k in values if not _CODE.search(k)}
    )
    model = transformers.AutoModel.from_pretrained(
        folder, config=config, use_safetensors=True, **local
    ).to(device)

    def states(speech: np.ndarray) -> Iterable[Tensor]:
        values = scale(speech, sampling_rate=RATE, return_tensors="pt").input_values.to(device)
        return tuple(model(values, output_hidden_states=True).hidden_states)

    return states
