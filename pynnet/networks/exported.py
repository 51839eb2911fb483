"""A network as an ONNX graph, which answers without torch."""

from collections.abc import Callable, Sequence

import numpy as np
import onnxruntime

from pyfeat.corpus.traits import Trait
from pynnet.networks.answering import estimates_of, outputs_in_order
from pynnet.networks.feed import Batch, Feed
from pynnet.systems.contract import Arrays, Estimates, Examples
from pynnet.systems.specs import NetworkSpec

LENGTHS = "lengths"


def load(
    spec: NetworkSpec, targets: Sequence[Trait], scalers: Arrays, graph: bytes
) -> Callable[[Examples], Estimates]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # threads take recordings in turn, which is faster
    options.log_severity_level = 4
    try:
        # From bytes, so that a graph cannot name other files to read.
        session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # the library's errors have no narrower class in common
        raise ValueError(error) from None
    names = [each.name for each in session.get_inputs()]

    def run(batch: Batch) -> list[np.ndarray]:
        given = batch.values | {LENGTHS: batch.lengths}
        return list(session.run(None, {name: given[name] for name in names}))

    def predict(examples: Examples) -> Estimates:
        batches = Feed(spec, scalers, examples).by_length()
        return estimates_of(targets, outputs_in_order(run, batches), scalers)

    return predict
