"""From a network's outputs to estimates, whether torch or ONNX Runtime ran it."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from pyfeat.corpus.traits import Trait
from pynnet.networks.feed import Batch
from pynnet.systems import ordinal
from pynnet.systems.contract import Arrays, Estimates
from pynnet.systems.softening import softmax
from pynnet.systems.stream_names import FRAMES


def outputs_in_order(
    run: Callable[[Batch], Sequence[np.ndarray]], batches: Iterable[Batch]
) -> list[np.ndarray]:
    rows, outputs = zip(*((batch.rows, run(batch)) for batch in batches), strict=True)
    order = np.concatenate(rows).argsort()
    return [np.concatenate(parts)[order] for parts in zip(*outputs, strict=True)]


def output_width(trait: Trait, scalers: Arrays) -> int:
    levels = scalers.get(f"{trait.name}.levels")
    return (len(trait.classes) or 1) if levels is None else len(levels) - 1


def estimates_of(
    targets: Sequence[Trait], outputs: Sequence[np.ndarray], scalers: Arrays
) -> Estimates:
    """Windows are averaged. An output beyond the targets' is the stream that it publishes."""
    estimates = {}
    for trait, given in zip(targets, outputs, strict=False):
        output = given.mean(axis=1) if given.ndim == 3 else given
        if trait.classes:
            estimates[trait.name] = softmax(output)
        elif (levels := scalers.get(f"{trait.name}.levels")) is not None:
            estimates[trait.name] = ordinal.median((1 + np.tanh(output / 2)) / 2, levels)
        else:
            mean, unit = scalers[f"{trait.name}.scale"]
            estimates[trait.name] = output[:, 0] * unit + mean
    return estimates | ({FRAMES: outputs[-1]} if len(outputs) > len(targets) else {})
