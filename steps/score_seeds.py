"""Stage 8, with seeds=N: how far each score moves with the networks' seed."""

import statistics
from collections import defaultdict

import numpy as np

from job import Context, run_job
from pyfeat.tsv import write_tsv
from pynnet.recipe.outcomes import PARTS, Outcomes
from pynnet.scoring.metrics import metrics
from pynnet.scoring.results import DECIMALS
from pynnet.systems.specs import BEST

STEP = {
    "version": 1,
    "unless": {"seeds": 1},
    "reads": ["seeds", "systems", "candidates"],
    "after": ["prepare_data", "train_system"],
    "writes": ["exp/seeds.tsv"],
}
COLUMNS = ("system", "set", "trait", "metric", "mean", "deviation", "lowest", "highest")


def main(context: Context) -> None:
    work, seeds = context.work, context.work.settings.seeds
    examples = {part: work.examples(part, all_utts=True) for part in PARTS}
    scores = defaultdict(list)
    for outcomes in (Outcomes(work, number) for number in range(1, seeds + 1)):
        for part in PARTS:
            for system, answers in (outcomes.answers[part] | {BEST: outcomes.best(part)}).items():
                for name, estimates in answers.estimates.items():
                    truth = examples[part].truth_near(work.traits[name], estimates)
                    if (known := ~np.isnan(truth)).any():
                        found = metrics(work.traits[name], estimates[known], truth[known])
                        for metric, score in found.items():
                            scores[system, part, name, metric].append(score.value())
    rows = (dict(zip(COLUMNS, (*key, *spread(v)), strict=True)) for key, v in scores.items())
    write_tsv(work.seeds_file, COLUMNS, rows)


def spread(values: list[float]) -> list[float]:
    figures = statistics.mean(values), statistics.stdev(values), min(values), max(values)
    return [round(figure, DECIMALS) for figure in figures]


if __name__ == "__main__":
    run_job(main)
