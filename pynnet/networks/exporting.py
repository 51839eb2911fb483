"""From a trained network to an ONNX graph."""

import io
import warnings
from collections.abc import Sequence

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from pyfeat.corpus.traits import Trait
from pynnet.networks.exported import LENGTHS
from pynnet.networks.feed import input_widths, receptive_field
from pynnet.networks.kind import trained_network
from pynnet.networks.network import Network
from pynnet.systems.contract import Arrays
from pynnet.systems.specs import NetworkSpec

OPSET = 17


class _OnTensors(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, lengths: Tensor, *values: Tensor) -> list[Tensor]:
        return self.network.on_tensors(values, lengths)


def export(spec: NetworkSpec, targets: Sequence[Trait], arrays: Arrays) -> tuple[bytes, Arrays]:
    """The graph, and the arrays that are not in it: those that scale its inputs and outputs."""
    network, frames = trained_network(spec, targets, arrays), 8 * receptive_field(spec)
    over_time = spec.inputs if spec.windows else [spec.sequence]
    values = [
        torch.zeros(2, *[frames] * (name in over_time), width)
        for name, width in input_widths(spec, arrays).items()
    ]
    inputs, outputs = [LENGTHS, *spec.inputs], [f"{trait.name}.output" for trait in targets]
    outputs += ["stream"] * spec.publishes
    axes = {name: {0: "batch"} for name in (*inputs, *outputs)}
    for name in filter(None, over_time):
        axes[name][1] = "frames"
    for name in outputs if spec.windows else []:
        axes[name][1] = "frames"
    file = io.BytesIO()
    # The tracing exporter takes a tenth of the newer one's time, but warns that it is old.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _OnTensors(network).eval(),
            (torch.full([2], frames), *values),
            file,  # type: ignore[arg-type]
            input_names=inputs,
            output_names=outputs,
            dynamic_axes=axes,
            opset_version=OPSET,
            dynamo=False,
        )
    model = onnx.load_from_string(file.getvalue())
    if spec.training.half:
        _store_in_half(model.graph)
    weights = network.state_dict()
    return model.SerializeToString(), {k: v for k, v in arrays.items() if k not in weights}


def _store_in_half(graph: onnx.GraphProto) -> None:
    """The runtime widens the weights again as it loads them."""
    for tensor in graph.initializer:
        name, array = tensor.name, numpy_helper.to_array(tensor)
        if array.dtype == np.float32 and np.array_equal(half := array.astype(np.float16), array):
            tensor.CopyFrom(numpy_helper.from_array(half, f"{name}.half"))
            cast = onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, cast)
