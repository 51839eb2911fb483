"""Whole-process time and peak memory of each command, and of the Python class.

Usage: interfaces.py WORK FOLDER. WORK is a finished run, whose recordings give the inputs.
"""

import shutil
import sys
from pathlib import Path

from inputs import HOUR, seconds_in, write_inputs
from processes import measure, median
from pyfeat.corpus.datadir import joined
from pynnet.recipe.locations import ROOT
from pynnet.recipe.work import Work
from pynnet.text_tables import markdown

SHORT_SECONDS, SHORT_RUNS = 2, 7
VOXAGE = sys.executable, "-m", "pynnet"
CLASS = "import pynnet, sys; pynnet.Predictor().predict(sys.argv[1:])"


def calls(work: Work, folder: Path) -> dict[str, tuple[float, list[object]]]:
    """The seconds of audio that each hears, and its command."""
    one, short, mp3, hour = (folder / name for name in ("3s.wav", "short", "mp3", "hour.wav"))
    whole, sample, out = seconds_in(short), seconds_in(mp3), folder / "out"
    predict, own = [*VOXAGE, "predict"], ["--model", work.exp / "model"]
    run = [ROOT / "run.sh", "--work", out, "--stop-stage", 1, "--corpus"]
    return {
        "--help": (0, [*VOXAGE, "--help"]),
        "predict, one file of 3 s": (0, [*predict, one]),
        "predict, short files": (whole, [*predict, short]),
        "predict, 48 kHz MP3": (sample, [*predict, mp3]),
        "predict, an hour as one answer": (HOUR, [*predict, hour]),
        "predict, an hour with --timeline": (HOUR, [*predict, "--timeline", hour]),
        "predict, own model, one file": (0, [*predict, *own, one]),
        "predict, own model, MP3": (sample, [*predict, *own, mp3]),
        "Predictor, one file": (0, [sys.executable, "-c", CLASS, one]),
        "Predictor, MP3": (sample, [sys.executable, "-c", CLASS, *mp3.iterdir()]),
        "measure, MP3": (sample, [*VOXAGE, "measure", mp3]),
        "evaluate, piped wav.scp": (sample, [*VOXAGE, "evaluate", "--work", out, folder / "piped"]),
        "run.sh to stage 1, piped wav.scp": (sample, [*run, folder / "piped"]),
        "compare": (0, [*VOXAGE, "compare", work.root, "best", "baseline"]),
        "new": (0, [*VOXAGE, "new", out]),
        "new, a million rows": (0, [*VOXAGE, "new", out, "--corpus", folder / "million.csv"]),
    }


def main() -> None:
    work, folder = Work.existing(sys.argv[1]), Path(sys.argv[2]).resolve()
    write_inputs(folder, joined(list(work.sets.values())))
    rows = [["call", "seconds", "times real time", "peak MB"]]
    for name, (audio, command) in calls(work, folder).items():
        costs = []
        for _ in range(SHORT_RUNS):
            shutil.rmtree(folder / "out", ignore_errors=True)
            costs.append(measure(command, folder / "log"))
            if costs[-1].seconds > SHORT_SECONDS:
                break
        cost = median(costs)
        speed = f"{audio / cost.seconds:.0f}" if audio else ""
        rows.append([name, f"{cost.seconds:.2f}", speed, f"{cost.peak_mb:.0f}"])
    print(markdown(rows))


if __name__ == "__main__":
    main()
