"""Usage: fetch_weights.py WORK. Downloads the systems' encoders, for nodes with no network."""

import sys
import tempfile
from pathlib import Path

from pyfeat.errors import UserError, as_exit_status
from pyfeat.frontend.speech_streams import ENCODER
from pynnet.recipe.work import Work
from pynnet.systems.layer_specs import Whisper
from pynnet.systems.specs import NetworkSpec
from runner.run import Run


def main(work: Work) -> None:
    settings, setup = work.settings, Run.load(work.root).setup
    if setup == "cuda":
        import torch

        if not torch.version.cuda:
            raise UserError(f"the torch of {sys.prefix} has no CUDA; install PyPI's build there")
    specs = (spec for name, spec in settings.system.items() if setup or not work.is_trained(name))
    branches = (
        k for spec in specs if isinstance(spec, NetworkSpec) for k in spec.branches.values()
    )
    layers = (layer for branch in branches for layer in branch if isinstance(layer, Whisper))
    for name in sorted({layer.pretrained for layer in layers if layer.pretrained}):
        from pyfeat.encoders.pretrained import first_layers

        print(f"fetching {name}", flush=True)
        first_layers(name, 1)
    if setup and ENCODER in settings.streams:  # otherwise stage 4 does so on this machine
        from pyfeat.encoders.pooling import keep_encoder

        print(f"fetching {settings.encoder.model}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            keep_encoder(settings.encoder, Path(folder))


if __name__ == "__main__":
    with as_exit_status():
        main(Work(Path(sys.argv[1])))
