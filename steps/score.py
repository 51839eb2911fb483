"""Stage 8: every system's scores on dev and test."""

from job import Context, run_job
from pyfeat.corpus.sets import describe_sets
from pyfeat.tsv import write_tsv
from pynnet.recipe.choices import Choices
from pynnet.scoring.majority import majority_answers
from pynnet.scoring.results import COLUMNS, score_rows
from pynnet.scoring.summary import write_summaries
from pynnet.systems.answers import Answers
from pynnet.systems.specs import BEST, MAJORITY

STEP = {
    "version": 2,
    "reads": ["synthetic"],
    "after": ["prepare_data", "train_system", "choose_best"],
    "writes": ["exp/results.tsv", "exp/RESULTS.md", "exp/summary.txt"],
}


def main(context: Context) -> None:
    work, synthetic = context.work, context.work.settings.synthetic
    parts = {part: work.examples(part, all_utts=True) for part in ("dev", "test")}

    def answers(system: str, part: str) -> Answers:
        is_majority = system == MAJORITY
        return (
            majority_answers(parts[part], work.traits)
            if is_majority
            else work.answers(system, part)
        )

    scores = [
        {"system": system, "set": part, **row}
        for system in (MAJORITY, *work.trained_systems(), BEST)
        for part, examples in parts.items()
        for row in score_rows(answers(system, part), examples.labels, work.traits, examples.units)
    ]
    write_tsv(work.results_file, COLUMNS, scores)
    choices = Choices.read(work.root)
    winners = ", ".join(f"{trait} from {system}" for trait, system in work.winners().items())
    about = f"{describe_sets(work.sets)} `best` takes {winners}."
    write_summaries(work.exp, choices.title, choices.command(), about, synthetic)


if __name__ == "__main__":
    run_job(main)
