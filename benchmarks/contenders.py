"""Stages 1 to 4 by voxage and by Kaldi, on the same lists, sizes, iterations and cores."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from processes import Cost, measure, once
from pyfeat.tsv import read_tsv
from pynnet.recipe.locations import ROOT

DIM = 600
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
KALDI = ONE_THREAD | {
    "PATH": os.pathsep.join(filter(None, [os.environ["PATH"], os.environ.get("VOXAGE_KALDI")]))
}
# Each part of the work, and the steps of either program that do it.
PARTS = {
    "MFCC and VAD": ("make_features", "join_features", "mfcc"),
    "UBM": ("train_ubm", "ubm"),
    "posteriors": ("collect_statistics", "posteriors"),
    "extractor": ("train_extractor", "extractor_init", "extractor_pass"),
    "extraction": ("extract_ivectors", "extract"),
}


@dataclass(frozen=True)
class Outcome:
    folder: Path
    cost: Cost
    steps: Counter[str]  # seconds

    def seconds(self, part: str) -> float:
        return sum(self.steps[step] for step in PARTS[part])


def run_voxage(
    folder: Path, corpus: Path, gaussians: int, passes: int, cores: int, device: str = "cpu"
) -> Outcome:
    """Every training speaker trains, and the front end is the peer's."""

    def run() -> Cost:
        settings = (
            *("frontend.preset=kaldi", "split.dev=0", "systems=baseline", f"device={device}"),
            *(f"ubm.gaussians={gaussians}", f"ivector.dim={DIM}", f"ivector.passes={passes}"),
        )
        command = [ROOT / "run.sh", "--work", folder, "--corpus", corpus, "--nj", cores]
        command += [word for setting in settings for word in ("--set", setting)]
        measure([*command, "--stop-stage", 0], folder / "output")
        return measure([*command, "--stage", 1, "--stop-stage", 4], folder / "output")

    cost = once(folder, run)
    steps: Counter[str] = Counter()
    steps.update({r["step"]: float(r["seconds"]) for r in read_tsv(folder / "exp/timings.tsv")})
    return Outcome(folder, cost, steps)


def run_kaldi(folder: Path, data: Path, gaussians: int, passes: int, cores: int) -> Outcome:
    """On the lists in `data`, which is a voxage work folder's."""

    def run() -> Cost:
        script = Path(os.environ["VOXAGE_TEST_DATA"], "peers", "kaldi_ivectors.sh")
        lists = data / "train/wav.scp", data / "test/wav.scp"
        command = ["bash", script, *lists, folder, gaussians, DIM, passes]
        return measure(command, folder / "output", KALDI | {"NJ": str(cores)})

    cost = once(folder, run)
    steps: Counter[str] = Counter()
    for words in map(str.split, (folder / "seconds.tsv").read_text().splitlines()):
        steps.update({words[0]: float(words[-1])})
    return Outcome(folder, cost, steps)
