"""numpy against torch on this processor: a float32 product, and the extractor's E-step."""

import timeit
from collections.abc import Callable
from functools import partial

import numpy as np
import torch

from pyfeat.allocation import usable_cores
from pyfeat.device import Device
from pyfeat.gmm.models import DiagGmm
from pyfeat.ivector.accumulation import accumulate
from pyfeat.ivector.statistics import Collector
from pyfeat.ivector.training import first_extractor
from pyfeat.progress import Progress
from pynnet.text_tables import markdown

SIDE = 3000
GAUSSIANS, FEATURES, DIM, UTTERANCES, FRAMES = 256, 60, 600, 512, 300


def fastest(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, number=1, repeat=3))


def main() -> None:
    rng = np.random.default_rng(0)
    means = rng.standard_normal((GAUSSIANS, FEATURES))
    ubm = DiagGmm.of(np.full(GAUSSIANS, 1 / GAUSSIANS), means, np.ones_like(means))
    frames = rng.standard_normal((UTTERANCES, FRAMES, FEATURES), np.float32)
    statistics = list(Collector(ubm, Device()).statistics(frames))
    extractor = first_extractor(ubm, DIM, 0)
    rows = [["library", "product, GFLOPS", f"E-step at {GAUSSIANS} x {DIM}, ms per utterance"]]
    for xp in (np, torch):
        device = Device(xp=xp)
        square = device.put(rng.standard_normal((SIDE, SIDE)))
        torch.set_num_threads(usable_cores())
        product = fastest(partial(xp.matmul, square, square))
        torch.set_num_threads(1)  # the device's own threads fill the cores
        step = fastest(partial(accumulate, extractor, statistics, device, Progress("", 0)))
        rows.append(
            [xp.__name__, f"{2 * SIDE**3 / product / 1e9:.0f}", f"{1000 * step / UTTERANCES:.2f}"]
        )
    print(markdown(rows))


if __name__ == "__main__":
    main()
