"""Usage: report_survey.py WORK [trial]. What `voxage survey report` hands over to."""

import sys

import make_report
from job import Context
from pyfeat.errors import UserError, as_exit_status
from pynnet.recipe.work import Work
from pynnet.report.evidence import Evidence
from pynnet.report.page import write_run_report
from pynnet.survey.store import store_file, survey_folder
from pynnet.survey.tables import survey_section
from pynnet.text_tables import aligned
from runner.files import read_json
from runner.lock import lock_work
from runner.run import Refusal
from runner.step import steps_of


def report(work: Work, is_trial: bool) -> None:
    """Redoes that one step, so that the run stays up to date. A trial's goes elsewhere."""
    lock_work(work.root)
    (step,) = steps_of(work.root, "make_report")
    if not (stamp := read_json(step.stamp_file)) or stamp["inputs"] != step.inputs():
        raise UserError(f"{work.root} has no current report; finish its run first")
    if not (section := survey_section(work, is_trial)):
        raise UserError(
            f"{store_file(work.root, is_trial)} has no answers for the test set's clips"
        )
    context = Context(work, step.scratch, 1, 1, 1, "")
    folder = survey_folder(work.root) / "trial" if is_trial else work.exp
    evidence = Evidence.of(work, {} if is_trial else make_report.columns(context))
    write_run_report(work, evidence, section, folder)
    if not is_trial:
        step.finish(stamp["stage"], stamp["seconds"], stamp["peak_mb"])
    print(section.note)
    for table in (table for table in section.tables if not table.shades):
        print(f"\n{table.title}\n{aligned(table.rows[:2])}", end="")
    print(f"\nThe report: {folder / 'report.html'}")


if __name__ == "__main__":
    with as_exit_status(Refusal):
        report(Work.existing(sys.argv[1]), bool(sys.argv[2:]))
