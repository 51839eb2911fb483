"""Each stage and each family of systems, through run.sh. Usage: recipes.py CORPUS WORK.

The families share a work folder with every tenth utterance, so each is timed for what it adds.
"""

import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from inputs import thinned
from processes import Cost, measure, median, once
from pyfeat.tsv import read_tsv
from pynnet.recipe.locations import ROOT
from pynnet.recipe.work import Work
from pynnet.text_tables import markdown

FAMILIES = ("baseline", "thesis", "papers", "modern")
STRIDE, RERUNS = 10, 5
# The encoder of Nkululeko's most accurate set-up.
LIKE_NKULULEKO = ("systems=encoder_kernel", "encoder.model=openai/whisper-tiny", "encoder.depth=4")


def run(work: Path, corpus: Path, *settings: str) -> Cost:
    words = [word for each in ("device=cpu", *settings) for word in ("--set", each)]
    command = [ROOT / "run.sh", "--recipe", "speechocean762", "--corpus", corpus, "--work", work]
    return measure([*command, *words], work / "run.log")


def stages(work: Path) -> Iterator[tuple[str, Cost]]:
    """Steps of one stage may run side by side; their times are added."""
    rows = read_tsv(work / "exp/timings.tsv")
    for stage in sorted({row["stage"] for row in rows}):
        own = [row for row in rows if row["stage"] == stage]
        seconds, peaks = ([float(row[key]) for row in own] for key in ("seconds", "peak_mb"))
        yield f"its stage {stage}", Cost(sum(seconds), max(peaks))


def costs(corpus: Path, work: Path) -> Iterator[tuple[str, Cost]]:
    default, tiny, families = work / "default", work / "whisper_tiny", work / "families"
    yield "the default systems", once(default, lambda: run(default, corpus))
    yield from stages(default)
    yield "a rerun with nothing to do", median(run(default, corpus) for _ in range(RERUNS))
    yield "encoder_kernel on whisper-tiny", once(tiny, lambda: run(tiny, corpus, *LIKE_NKULULEKO))
    small = thinned(corpus, work / "tenth", STRIDE)
    if not (families / FAMILIES[-1]).exists():  # each builds on exactly those before it
        shutil.rmtree(families, ignore_errors=True)
    for count, name in enumerate(FAMILIES, 1):
        chosen = f"systems={','.join(FAMILIES[:count])}"
        cost = once(families / name, partial(run, families, small, chosen))
        yield f"{name}, on a tenth of the corpus", cost


def main() -> None:
    corpus, work = (Path(word).resolve() for word in sys.argv[1:])
    rows = [[k, f"{cost.seconds:.1f}", f"{cost.peak_mb:.0f}"] for k, cost in costs(corpus, work)]
    print(markdown([["run.sh", "seconds", "peak MB"], *rows]))
    print((Work(work / "whisper_tiny").exp / "summary.txt").read_text("utf-8"))


if __name__ == "__main__":
    main()
