"""Each heavy step's share of this machine's float32 matrix-product peak, on all cores.

Usage: matrix_peak.py WORK. Only the multiplications that a step cannot do without are counted.
"""

import statistics
import sys
import time
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np
import torch

from pyfeat.allocation import usable_cores
from pyfeat.audio import read_clip
from pyfeat.device import Device
from pyfeat.frontend.mfcc import mfcc
from pyfeat.gmm.training import BLOCK_FRAMES
from pyfeat.gmm.updates import diag_sums
from pyfeat.ivector.accumulation import accumulate
from pyfeat.ivector.extractor import Estimator
from pyfeat.kaldi.models import read_extractor, read_gmm
from pyfeat.pieces import slices
from pyfeat.progress import Progress
from pynnet.recipe.work import Work
from pynnet.text_tables import markdown

SIDE, ROUNDS, UTTERANCES = 1500, 3, 512

type Step = tuple[str, float, Callable[[], object]]  # with its floating-point operations


def gflops(operations: float, work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return operations / (time.perf_counter() - began) / 1e9


def peak_gflops(threads: int) -> float:
    square, device = np.ones((SIDE, SIDE), np.float32), Device(threads=threads)
    return gflops(4 * threads * SIDE**3, lambda: device.map(square.dot, [square] * 2 * threads))


def steps(work: Work, device: Device) -> Iterator[Step]:
    frontend, data = work.settings.frontend, work.sets["train"]
    rows = dict(islice(work.stream("statistics", "train").items(), UTTERANCES))
    sounds = [read_clip(data.clip(utt), frontend.sample_rate, frontend.high_hz) for utt in rows]
    bins = frontend.high_hz / frontend.sample_rate * 2 ** frontend.frame_length.bit_length()
    each = 2 * bins * (frontend.frame_length + frontend.mel_bands) / frontend.frame_shift
    yield (
        "MFCCs",
        each * sum(map(len, sounds)),
        lambda: device.map(lambda x: mfcc(x, frontend), sounds),
    )
    ubm, extractor = read_gmm(work.ubm_file).diagonal(), read_extractor(work.extractor_file)
    frames = np.concatenate(list(map(work.stream("frames", "train").__getitem__, rows)))
    blocks = [frames[block] for block in slices(len(frames), BLOCK_FRAMES)]
    yield (
        "a UBM iteration",
        4 * len(frames) * ubm.linear.size,
        lambda: diag_sums(ubm, blocks, device),
    )
    gaussians, features, dim = extractor.projections.shape
    terms, factor = gaussians * dim * (dim + 2 * features), dim**3 / 3
    model = gaussians * features * dim**2
    estimator, quiet = Estimator(extractor, device), Progress("", 0)
    yield (
        "extraction",
        len(rows) * (terms + factor),
        lambda: list(estimator.ivectors(rows.values())),
    )
    operations = model + len(rows) * (2 * terms + 3 * factor)
    yield (
        "the extractor's E-step",
        operations,
        lambda: accumulate(extractor, rows.values(), device, quiet),
    )
    with_torch = Device(xp=torch)
    yield (
        "the same in torch",
        operations,
        lambda: accumulate(extractor, rows.values(), with_torch, quiet),
    )


def main() -> None:
    torch.set_num_threads(1)  # the device's own threads fill the cores
    table = [["step", "GFLOPS", "peak just before", "share"]]
    for name, operations, work in steps(Work.existing(sys.argv[1]), Device()):
        rounds = [(peak_gflops(usable_cores()), gflops(operations, work)) for _ in range(ROUNDS)]
        peak, own = map(statistics.median, zip(*rounds, strict=True))
        table.append([name, f"{own:.0f}", f"{peak:.0f}", f"{own / peak:.0%}"])
    print(markdown(table))


if __name__ == "__main__":
    main()
