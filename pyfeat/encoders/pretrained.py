"""Pretrained models through the transformers library, which is an optional extra."""

import importlib
from typing import Any

import torch
from torch import Tensor

from pyfeat.errors import UserError


def library() -> Any:
    try:
        transformers = importlib.import_module("transformers")
    except ImportError:
        raise UserError(
            "systems with a pretrained encoder need the extra `encoders`: pip install transformers"
        ) from None
    transformers.logging.set_verbosity_error()  # it would list every layer that is left out
    transformers.logging.disable_progress_bar()
    return transformers


def first_layers(name: str, depth: int) -> Any:
    """A Whisper or wav2vec2-family model, with at most `depth` layers of its encoder."""
    transformers = library()
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        if config.model_type == "whisper":
            config.encoder_layers, config.decoder_layers = min(depth, config.encoder_layers), 0
        elif hasattr(config, "conv_stride"):
            config.num_hidden_layers = min(depth, config.num_hidden_layers)
        else:
            raise UserError(
                f"{name} is a {config.model_type}, not a Whisper or wav2vec2-like model"
            )
        return transformers.AutoModel.from_pretrained(
            name, config=config, dtype=torch.float32, trust_remote_code=False
        )
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        raise UserError(f"cannot load the encoder {name} by name or folder: {cause}") from None


def whisper_weights(model: Any) -> dict[str, Tensor]:
    """Those that `WhisperEncoder` has."""
    weights = model.encoder.state_dict().items()
    return {name: tensor for name, tensor in weights if name.startswith(("conv", "layers."))}
