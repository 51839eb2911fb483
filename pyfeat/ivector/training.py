"""Train the total-variability model by EM, from Kaldi's starting point."""

from collections.abc import Mapping
from itertools import batched

import numpy as np

from pyfeat.checkpoints import Checkpoints
from pyfeat.device import Device
from pyfeat.gmm.models import Gmm
from pyfeat.gmm.moments import Moments
from pyfeat.ivector.accumulation import Accumulators, accumulate
from pyfeat.ivector.extractor import BATCH_UTTERANCES, Extractor
from pyfeat.ivector.updates import update
from pyfeat.progress import Progress
from pyfeat.sharing import ALONE, Sharing, Sums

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
    sharing: Sharing = ALONE,
) -> Extractor:
    """The history records the log-likelihood per frame that each pass started from."""
    extractor = checkpoints.resume(lambda: first_extractor(ubm, dim, seed))
    done = checkpoints.finished * len(statistics)
    progress = Progress(f"utterances, in {passes} passes", passes * len(statistics), done)
    blocks = list(batched(statistics, BATCH_UTTERANCES))

    def sums(span: slice) -> Sums:
        rows = (statistics[utt] for block in blocks[span] for utt in block)
        return accumulate(extractor, rows, device, progress).sums()

    while checkpoints.finished < passes:
        total = sharing.total(f"pass{checkpoints.finished + 1}", len(blocks), sums)
        objective = update(extractor, Accumulators(device, **total), moments)
        del total  # before the next pass makes its own
        checkpoints.save(extractor, objective=objective)
    return extractor
