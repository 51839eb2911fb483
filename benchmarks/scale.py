"""The default run on speechocean762, and on ten times as many utterances with the same model sizes.

Usage: scale.py CORPUS WORK. The large corpus is each recording at ten speeds, as ten speakers of
the same set. It serves for timing only, and takes 6.5 GB under WORK.
"""

import sys
from pathlib import Path

import numpy as np
import soundfile
import soxr

from processes import measure, once
from pyfeat.corpus.datadir import DataDir, write_data_dir
from pyfeat.tsv import read_tsv
from pynnet.recipe.locations import ROOT
from pynnet.recipe.work import Work
from pynnet.text_tables import markdown

SPEEDS = np.linspace(0.955, 1.045, 10)
SIZES = ("--set", "ubm.gaussians=256", "--set", "ivector.dim=600", "--set", "device=cpu")


def enlarge(data: DataDir, folder: Path) -> None:
    if (folder / "done").exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    originals, speakers = {}, {}
    for utt, speaker in data.speakers.items():
        samples, rate = soundfile.read(data.clip(utt).source, dtype="float32")
        for number, speed in enumerate(SPEEDS):
            copy = f"{number}-{utt}"
            originals[copy], speakers[copy] = utt, f"{number}-{speaker}"
            soundfile.write(
                folder / f"{copy}.wav", soxr.resample(samples, rate * speed, rate), rate
            )
    labels = {
        trait: {copy: own[utt] for copy, utt in originals.items() if utt in own}
        for trait, own in data.labels.items()
    }
    recordings = {copy: f"{copy}.wav" for copy in originals}
    write_data_dir(folder, DataDir(dict(sorted(speakers.items())), recordings, {}, labels))
    (folder / "done").touch()


def run(work: Work, *corpus: object) -> dict[str, tuple[float, float]]:
    """Each step's milliseconds per utterance and megabytes, and last the whole command's."""
    command = [ROOT / "run.sh", "--work", work.root, *corpus, *SIZES]
    cost = once(work.root, lambda: measure(command, work.root / "run.log"))
    utts = sum(len(data.speakers) for data in work.sets.values())
    rows = read_tsv(work.exp / "timings.tsv")
    found = {row["step"]: (float(row["seconds"]), float(row["peak_mb"])) for row in rows}
    found["whole command"] = cost.seconds, cost.peak_mb
    return {step: (1000 * seconds / utts, peak) for step, (seconds, peak) in found.items()}


def main() -> None:
    corpus, folder = (Path(word).resolve() for word in sys.argv[1:])
    work = Work(folder / "small")
    small = run(work, "--recipe", "speechocean762", "--corpus", corpus)
    for name, data in work.sets.items():
        enlarge(data, folder / "corpus" / name)
    large = run(Work(folder / "large"), "--corpus", folder / "corpus")
    rows = [["step", "ms per utterance", "at 10x", "ratio", "peak MB", "at 10x", "ratio"]]
    for step, (time, peak) in small.items():
        longer, higher = large[step]
        rows.append([step, f"{time:.2f}", f"{longer:.2f}", f"{longer / time:.2f}"])
        rows[-1] += [f"{peak:.0f}", f"{higher:.0f}", f"{higher / peak:.2f}"]
    print(markdown(rows))


if __name__ == "__main__":
    main()
