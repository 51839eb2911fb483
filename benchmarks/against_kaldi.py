"""Time, memory and accuracy of stages 1 to 4, beside Kaldi's, as tables in Markdown.

VOXAGE_TEST_DATA names the folder with peers/kaldi_ivectors.sh, and VOXAGE_KALDI the folder of
Kaldi's programs. After a kill, the same command keeps what was measured and does the rest.
"""

import argparse
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from contenders import DIM, PARTS, Outcome, run_kaldi, run_voxage
from pyfeat.allocation import usable_cores
from pyfeat.corpus.datadir import DataDir, write_data_dir
from pynnet.recipe.work import Work
from pynnet.text_tables import markdown
from same_back_end import accuracy_rows

PASSES = 5
LARGEST_FULL_RUN = 512  # above this many Gaussians, Kaldi makes one pass
COPIES = (1, 8)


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


def compare(work: Path, corpus: Path, gaussians: int, cores: int) -> Outcome:
    passes = PASSES if gaussians <= LARGEST_FULL_RUN else 1
    ours = run_voxage(work / f"voxage_{gaussians}x{passes}", corpus, gaussians, passes, cores)
    data = ours.folder / "data"
    theirs = run_kaldi(work / f"kaldi_{gaussians}x{passes}", data, gaussians, passes, cores)
    rows = list(cost_rows(theirs, ours))
    if passes < PASSES:
        whole = run_voxage(work / f"voxage_{gaussians}x{PASSES}", corpus, gaussians, PASSES, cores)
        estimate = theirs.cost.seconds + (PASSES - 1) * theirs.steps["extractor_pass"]
        label = f"{PASSES} passes (Kaldi's estimated from its one), s"
        rows.append(compared(label, estimate, whole.cost.seconds))
        rows.append(compared(f"{PASSES} passes, peak MB", theirs.cost.peak_mb, whole.cost.peak_mb))
    title = f"{gaussians} x {DIM}, passes: {passes}, cores: {cores}"
    show(title, rows)
    show(f"{title}, under the baseline", accuracy_rows(Work(ours.folder), theirs.folder))
    return ours


def repeated(data: DataDir, copies: int) -> DataDir:
    source = {f"{utt}-{copy}": utt for utt in data.speakers for copy in range(copies)}
    return DataDir(
        {new: data.speakers[old] for new, old in source.items()},
        {new: data.recordings[old] for new, old in source.items()},
        {},
        {
            trait: {new: labels[old] for new, old in source.items() if old in labels}
            for trait, labels in data.labels.items()
        },
    )


def growth_rows(work: Path, original: Work, gaussians: int, cores: int) -> Iterator[list[str]]:
    yield ["training utterances", "whole command, s", "peak memory, MB"]
    for copies in COPIES:
        corpus, train = work / f"corpus_{copies}", repeated(original.sets["train"], copies)
        write_data_dir(corpus / "train", train)
        write_data_dir(corpus / "test", original.sets["test"])
        cost = run_voxage(work / f"growth_{copies}", corpus, gaussians, 1, cores).cost
        yield [str(len(train.speakers)), f"{cost.seconds:.1f}", f"{cost.peak_mb:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="holds data directories train and test, of WAVs")
    parser.add_argument("work", type=Path, help="a folder for 20 GB of output")
    parser.add_argument("--gaussians", type=int, nargs="+", default=[256, 2048])
    parser.add_argument("--nj", type=int, default=usable_cores())
    options = parser.parse_args()
    if "VOXAGE_TEST_DATA" not in os.environ:
        parser.error("set VOXAGE_TEST_DATA to the folder with peers/kaldi_ivectors.sh")
    work, first = options.work.resolve(), options.gaussians[0]
    runs = [compare(work, options.corpus, size, options.nj) for size in options.gaussians]
    rows = growth_rows(work, Work(runs[0].folder), first, options.nj)
    show(f"voxage at {first} x {DIM}, one pass, with the training list repeated", rows)


if __name__ == "__main__":
    main()
