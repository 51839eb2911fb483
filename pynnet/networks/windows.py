"""Single frames with their neighbours, for networks that answer frame by frame."""

import numpy as np

from pynnet.systems.arrays import evenly
from pynnet.systems.contract import Arrays
from pynnet.systems.scaling import standardised
from pynnet.systems.specs import Windows


def windows(
    streams: Arrays, plan: Windows, scalers: Arrays, rng: np.random.Generator | None
) -> Arrays:
    """A row per window: each feature over the context, so that joined streams make one image."""
    count = min(map(len, streams.values()))
    centres = rng.integers(count, size=plan.per_epoch) if rng else evenly(count, plan.per_answer)
    places = np.add.outer(centres, np.arange(plan.context) - plan.context // 2).clip(0, count - 1)
    return {
        name: standardised(name, frames[places], scalers).mT.reshape(len(centres), -1)
        for name, frames in streams.items()
    }
