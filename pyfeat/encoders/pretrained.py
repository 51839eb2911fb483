"""Pretrained models through the transformers library, which is an optional extra."""

import importlib
from contextlib import suppress
from functools import partial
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


def load(kind: Any, name: str, **options: Any) -> Any:
    """From the cache if it is there, as a cluster's nodes would wait long for the hub in vain."""
    read = partial(kind.from_pretrained, name, trust_remote_code=False, **options)
    with suppress(OSError, ValueError):
        return read(local_files_only=True)
    try:
        return read()
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        raise UserError(
            f"cannot load the encoder {name} by name or folder: {cause} "
            "For nodes without a network, fetch it first with run.sh --setup"
        ) from None


def first_layers(name: str, depth: int) -> Any:
    """A Whisper or wav2vec2-family model, with at most `depth` layers of its encoder."""
    transformers = library()
    config = load(transformers.AutoConfig, name)
    if config.model_type == "whisper":
        config.encoder_layers, config.decoder_layers = min(depth, config.encoder_layers), 0
    elif hasattr(config, "conv_stride"):
        config.num_hidden_layers = min(depth, config.num_hidden_layers)
    else:
        raise UserError(f"{name} is a {config.model_type}, not a Whisper or wav2vec2-like model")
    return load(transformers.AutoModel, name, config=config, dtype=torch.float32)


def whisper_weights(model: Any) -> dict[str, Tensor]:
    """Those that `WhisperEncoder` has."""
    weights = model.encoder.state_dict().items()
    return {name: tensor for name, tensor in weights if name.startswith(("conv", "layers."))}
