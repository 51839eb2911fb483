"""Networks as a kind of system: from streams to tensors, and from weights to arrays."""

from collections.abc import Callable, Sequence

import numpy as np
import torch

from pyfeat.corpus.traits import Trait
from pyfeat.device import Device
from pynnet.networks.network import Network
from pynnet.networks.training import Data, train
from pynnet.systems.contract import Arrays, Estimates, Examples, Fitting, length_normalised
from pynnet.systems.specs import NetworkSpec


def fit(spec: NetworkSpec, targets: Sequence[Trait], fitting: Fitting) -> Arrays:
    device = Device.named(fitting.device).name
    centre = fitting.train.vectors(spec.inputs).mean(axis=0)

    def labelled(examples: Examples) -> Data | None:
        truths = torch.tensor(np.array([examples.truth(t) for t in targets]), dtype=torch.float32)
        kept = ~truths.isnan().all(dim=0)
        if not kept.any():
            return None
        inputs = _inputs(spec, examples, centre)[kept]
        return Data(inputs.to(device), list(truths[:, kept].to(device)))

    network = Network(len(centre), spec.layers, targets).to(device)
    data = labelled(fitting.train)
    assert data, "targets are chosen for having labels"
    train(network, spec.training, data, labelled(fitting.dev), fitting.seed, fitting.scratch)
    weights = {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}
    return {"centre": centre, **weights}


def load(
    spec: NetworkSpec, targets: Sequence[Trait], arrays: Arrays
) -> Callable[[Examples], Estimates]:
    with torch.device("meta"):  # no weights are made only to be replaced
        network = Network(len(arrays["centre"]), spec.layers, targets)
    weights = {name: torch.from_numpy(arrays[name]) for name in network.state_dict()}
    network.load_state_dict(weights, assign=True)

    def predict(examples: Examples) -> Estimates:
        outputs = network.estimate(_inputs(spec, examples, arrays["centre"]))
        return {trait.name: rows.numpy() for trait, rows in zip(targets, outputs, strict=True)}

    return predict


def _inputs(spec: NetworkSpec, examples: Examples, centre: np.ndarray) -> torch.Tensor:
    vectors = length_normalised(examples.vectors(spec.inputs) - centre)
    return torch.tensor(vectors, dtype=torch.float32)
