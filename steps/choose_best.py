"""Stage 7: the system `best`, which takes each trait from the system that is best at it on dev."""

from job import Context, run_job
from pyfeat.tsv import write_tsv
from pynnet.recipe.outcomes import PARTS, Outcomes
from pynnet.systems.specs import BEST

STEP = {
    "version": 2,
    "reads": ["systems", "candidates"],
    "after": ["prepare_data", "train_system"],
    "writes": ["exp/systems/best"],
    "here": True,
}


def main(context: Context) -> None:
    work, outcomes = context.work, Outcomes(context.work)
    for part in PARTS:
        work.write_answers(BEST, part, outcomes.best(part))
    rows = [
        {"trait": trait, "system": name, "scale": outcomes.scales[trait]}
        for trait, name in outcomes.winners.items()
    ]
    write_tsv(work.winners_file, ["trait", "system", "scale"], rows)


if __name__ == "__main__":
    run_job(main)
