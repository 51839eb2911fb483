"""Stage 0, with folds=N: each train and dev speaker's fold."""

from job import Context, run_job
from pyfeat.corpus.datadir import joined
from pyfeat.corpus.sets import draw_folds
from pyfeat.corpus.tables import write_table
from pynnet.recipe.work import POOLED

STEP = {
    "version": 1,
    "unless": {"folds": 0},
    "reads": ["folds", "split"],
    "after": ["prepare_data"],
    "writes": ["exp/spk2fold"],
    "by_output": True,
    "here": True,
}


def main(context: Context) -> None:
    work, settings = context.work, context.work.settings
    pooled = joined([work.sets[name] for name in POOLED])
    write_table(
        work.folds_file, draw_folds(pooled, work.traits, settings.folds, settings.split.seed)
    )


if __name__ == "__main__":
    run_job(main)
