"""The survey's section of the report, and its scores for the terminal."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import replace

from pynnet.recipe.work import Work
from pynnet.report.blocks import Section, Table, matrix_table
from pynnet.scoring.metrics import metric_of
from pynnet.scoring.summary import interval_text
from pynnet.survey.analysis import Answered
from pynnet.survey.store import Store, store_file
from pynnet.systems.contract import Estimates
from pynnet.systems.specs import BASELINE, BEST

TITLE = "People against the model"
TRIAL = "These answers come from a trial of the survey. They are not people's, and no result."
METHOD = (
    "All are scored on the same clips, each as often as it was answered, and are held to the ages "
    "that listeners could give. Accuracy is in percent, "
    "and mae in years. The 95% intervals resample both speakers and listeners; with few of either "
    "they mean little."
)


def survey_section(work: Work, is_trial: bool = False) -> Section | None:
    """None if nobody has answered for a clip that is in the test set now."""
    if not (path := store_file(work.root, is_trial)).exists():
        return None
    with closing(Store(path)) as store:
        everything = store.answers().fetchall()
    test = work.examples("test", all_utts=True)
    if not (rows := [row for row in everything if row["utt"] in test.speakers]):
        return None
    columns = {name: [row[name] for row in rows] for name in rows[0].keys()}  # noqa: SIM118
    examples = replace(test, utts=columns["utt"])
    answered = Answered(examples, work.traits, columns, is_trial)
    systems = {
        name: answered.held_alike(work.answers(name, "test").rows_of(examples.utts))
        for name in (BEST, BASELINE)
    }
    sizes = (
        f"{len(set(columns['listener']))} listeners gave {len(rows)} answers on "
        f"{len(set(examples.utts))} clips of {len(set(columns['speaker']))} test speakers."
    )
    if gone := len(everything) - len(rows):
        sizes += f" {gone} more are left out, as their clips are no longer in the test set."
    tables = [*score_tables(answered, systems), *confusion_tables(answered)]
    title = "A trial of the survey" if is_trial else TITLE
    return Section(title, f"{TRIAL * is_trial} {sizes} {METHOD}".strip(), tables=tables)


def score_tables(answered: Answered, systems: Mapping[str, Estimates]) -> Iterator[Table]:
    parts = list(answered.parts())
    for name in answered.guesses:
        giving = {key: each for key, each in systems.items() if name in each}
        metric, known = metric_of(answered.trait(name)), answered.rows_of(name)
        header = [
            "",
            "answers",
            answered.who,
            *giving,
            *(f"{answered.who} less {key}" for key in giving),
        ]
        rows = []
        for part, inside in (
            (part, known & inside) for part, inside in parts if known[inside].any()
        ):
            scores, gaps = answered.scores(name, inside, list(giving.values()))
            count = int(inside.sum())
            right = f"{round(scores[0].value * count)}/" * (metric == "accuracy")
            rows.append(
                [part, f"{right}{count}", *(interval_text(metric, each) for each in scores)]
            )
            rows[-1] += [interval_text(metric, gap, signed=True) for gap in gaps]
        if rows:
            yield Table(f"survey_{name}", f"{name} {metric}", [header, *rows])


def confusion_tables(answered: Answered) -> Iterator[Table]:
    for name in answered.guesses:
        if (classes := answered.trait(name).classes) and answered.rows_of(name).any():
            title, counts = f"{name}: {answered.who}", answered.confusions(name)
            yield matrix_table(f"survey_confusion_{name}", title, classes, classes, counts)
