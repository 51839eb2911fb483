"""Time, memory and accuracy of stages 1 to 4, beside Kaldi's, as tables in Markdown.

VOXAGE_TEST_DATA names the folder with peers/kaldi_ivectors.sh, and VOXAGE_KALDI the folder of
Kaldi's programs. After a kill, the same command keeps what was measured and does the rest.
"""

import argparse
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from contenders import DIM, PARTS, Outcome, run_kaldi, run_voxage
from inputs import thinned
from pyfeat.allocation import usable_cores
from pynnet.recipe.work import Work
from pynnet.text_tables import markdown
from same_back_end import accuracy_rows

PASSES = 5
LARGEST_FULL_RUN = 512  # above this many Gaussians, Kaldi makes one pass, on half the corpus


def show(title: str, rows: Iterable[list[str]]) -> None:
    print(f"## {title}\n\n{markdown(list(rows))}", flush=True)


def compared(label: str, theirs: float, ours: float) -> list[str]:
    return [label, f"{theirs:.1f}", f"{ours:.1f}", f"{theirs / ours:.1f}x"]


def cost_rows(kaldi: Outcome, voxage: Outcome) -> Iterator[list[str]]:
    yield ["", "Kaldi", "voxage", "Kaldi over voxage"]
    for part in PARTS:
        yield compared(f"{part}, s", kaldi.seconds(part), voxage.seconds(part))
    yield compared("whole command, s", kaldi.cost.seconds, voxage.cost.seconds)
    yield compared("peak memory, MB", kaldi.cost.peak_mb, voxage.cost.peak_mb)


def workload(work: Path, corpus: Path, gaussians: int) -> tuple[Path, int]:
    """The corpus and the passes."""
    if gaussians <= LARGEST_FULL_RUN:
        return corpus, PASSES
    return thinned(corpus.resolve(), work / "half", 2), 1


def compare(work: Path, corpus: Path, gaussians: int, cores: int) -> None:
    corpus, passes = workload(work, corpus, gaussians)
    ours = run_voxage(
        work / f"voxage_{gaussians}x{passes}_on_{cores}", corpus, gaussians, passes, cores
    )
    data = ours.folder / "data"
    theirs = run_kaldi(
        work / f"kaldi_{gaussians}x{passes}_on_{cores}", data, gaussians, passes, cores
    )
    rows = list(cost_rows(theirs, ours))
    if passes < PASSES:
        whole = run_voxage(
            work / f"voxage_{gaussians}x{PASSES}_on_{cores}", corpus, gaussians, PASSES, cores
        )
        estimate = theirs.cost.seconds + (PASSES - 1) * theirs.steps["extractor_pass"]
        label = f"{PASSES} passes (Kaldi's estimated from its one), s"
        rows.append(compared(label, estimate, whole.cost.seconds))
        rows.append(compared(f"{PASSES} passes, peak MB", theirs.cost.peak_mb, whole.cost.peak_mb))
    title = f"{gaussians} x {DIM}, passes: {passes}, cores: {cores}"
    show(title, rows)
    show(f"{title}, under the baseline", accuracy_rows(Work(ours.folder), theirs.folder))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="holds data directories train and test, of WAVs")
    parser.add_argument("work", type=Path, help="a folder for 20 GB of output")
    parser.add_argument("--gaussians", type=int, nargs="+", default=[256, 2048])
    parser.add_argument("--nj", type=int, default=usable_cores())
    options = parser.parse_args()
    if "VOXAGE_TEST_DATA" not in os.environ:
        parser.error("set VOXAGE_TEST_DATA to the folder with peers/kaldi_ivectors.sh")
    for size in options.gaussians:
        compare(options.work.resolve(), options.corpus, size, options.nj)


if __name__ == "__main__":
    main()
