"""Stages 1 to 4 at 2048 x 600 on a GPU, beside Kaldi's time on this machine's processor.

Usage: on_gpu.py CORPUS WORK, with the WORK of against_kaldi.py. Without a GPU it says so.
"""

import sys
from pathlib import Path

import torch

from against_kaldi import cost_rows, show, workload
from contenders import DIM, run_kaldi, run_voxage
from pyfeat.allocation import usable_cores

GAUSSIANS, KALDI_CORES = 2048, 2


def main(corpus: Path, work: Path) -> None:
    if not torch.cuda.is_available():
        return print("There is no GPU.")
    corpus, passes = workload(work, corpus, GAUSSIANS)
    size = f"{GAUSSIANS}x{passes}"
    ours = run_voxage(work / f"gpu_{size}", corpus, GAUSSIANS, passes, usable_cores(), "cuda")
    theirs = run_kaldi(
        work / f"kaldi_{size}_on_{KALDI_CORES}",
        ours.folder / "data",
        GAUSSIANS,
        passes,
        KALDI_CORES,
    )
    show(f"{GAUSSIANS} x {DIM}, one pass, {torch.cuda.get_device_name()}", cost_rows(theirs, ours))


if __name__ == "__main__":
    main(*(Path(word).resolve() for word in sys.argv[1:]))
