"""Stage 8: the report, with its figures as PDF and its tables as LaTeX."""

from importing import import_corpus, labels_in
from job import Context, run_job
from pyfeat.corpus.traits import Labels
from pyfeat.errors import UserError
from pynnet.report.evidence import Evidence
from pynnet.report.page import write_run_report
from pynnet.survey.tables import survey_section

STEP = {
    "version": 1,
    "reads": ["report"],
    "after": ["score", "score_seeds", "measure_pitch"],
    "writes": ["exp/report.html", "exp/report"],
}


def main(context: Context) -> None:
    work = context.work
    write_run_report(work, Evidence.of(work, columns(context)), survey_section(work), work.exp)


def columns(context: Context) -> Labels:
    """Read from the corpus here, not in stage 0, so that asking for another retrains nothing."""
    work, wanted = context.work, context.work.settings.report.by
    test = work.examples("test")
    found: Labels = {**test.labels, "speaker": test.speakers}
    if others := [name for name in wanted if name not in found]:
        corpus = import_corpus(work, [*work.settings.traits, *others])
        context.depends_on(corpus.tables)
        found = {**labels_in(corpus), **found}
    for name in wanted:
        if not found[name].keys() & test.speakers.keys():
            raise UserError(
                f"report.by: the corpus has no column {name}, spk2{name} or utt2{name} for the "
                "test speakers; add it, or undo this with --set report.by="
            )
    return {name: found[name] for name in wanted}


if __name__ == "__main__":
    run_job(main)
