"""Train the total-variability model by EM, from Kaldi's starting point."""

from collections.abc import Mapping

import numpy as np

from pyfeat.checkpoints import Checkpoints
from pyfeat.device import Device
from pyfeat.gmm.models import Gmm
from pyfeat.gmm.moments import Moments
from pyfeat.ivector.accumulation import accumulate
from pyfeat.ivector.extractor import Extractor
from pyfeat.ivector.updates import update
from pyfeat.progress import Progress

FIRST_PRIOR_OFFSET = 100.0


def first_extractor(ubm: Gmm, dim: int, seed: int) -> Extractor:
    projections = np.random.default_rng(seed).standard_normal((*ubm.linear.shape, dim), np.float32)
    projections[:, :, 0] = ubm.means / FIRST_PRIOR_OFFSET
    return Extractor(ubm.weights, projections, ubm.full().precisions.copy(), FIRST_PRIOR_OFFSET)


def train_extractor(
    ubm: Gmm,
    statistics: Mapping[str, np.ndarray],
    moments: Moments,
    dim: int,
    passes: int,
    seed: int,
    device: Device,
    checkpoints: Checkpoints[Extractor],
) -> Extractor:
    """The history records the log-likelihood per frame that each pass started from."""
    extractor = checkpoints.resume(lambda: first_extractor(ubm, dim, seed))
    done = checkpoints.finished * len(statistics)
    progress = Progress(f"utterances, in {passes} passes", passes * len(statistics), done)
    while checkpoints.finished < passes:
        # No name holds the accumulators, so one pass's are freed before the next one's are made.
        objective = update(
            extractor, accumulate(extractor, statistics.values(), device, progress), moments
        )
        checkpoints.save(extractor, objective=objective)
    return extractor
