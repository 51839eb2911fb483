"""Stage 8: every system's scores on dev and test."""

from job import Context, run_job
from pyfeat.corpus.sets import describe_sets
from pyfeat.tsv import write_tsv
from pynnet.recipe.choices import Choices
from pynnet.scoring.results import COLUMNS, score_rows
from pynnet.scoring.summary import write_summaries
from pynnet.systems.specs import BEST

STEP = {
    "version": 1,
    "reads": ["synthetic"],
    "after": ["prepare_data", "train_system", "choose_best"],
    "writes": ["exp/results.tsv", "exp/RESULTS.md", "exp/summary.txt"],
}


def main(context: Context) -> None:
    work, synthetic = context.work, context.work.settings.synthetic
    labels = {part: work.examples(part).labels for part in ("dev", "test")}
    scores = [
        {"system": system, "set": part, **row}
        for system in (*work.trained_systems(), BEST)
        for part in labels
        for row in score_rows(work.answers(system, part), labels[part], work.traits)
    ]
    write_tsv(work.results_file, COLUMNS, scores)
    choices = Choices.read(work.root)
    winners = ", ".join(f"{trait} from {system}" for trait, system in work.winners().items())
    about = f"{describe_sets(work.sets)} `best` takes {winners}."
    write_summaries(work.exp, choices.title, choices.command(), about, synthetic)


if __name__ == "__main__":
    run_job(main)
