"""Stages 5 to 7: fit one system, and answer for dev and test."""

from job import Context, run_job
from pyfeat.checkpoints import write_history
from pyfeat.errors import UserError
from pyfeat.heap import kept_for_good
from pyfeat.progress import note
from pynnet.recipe.fitting import SystemJob
from pynnet.systems.specs import BASELINE, SystemSpec
from pynnet.systems.stream_names import publisher_of
from pynnet.systems.system import System, kind_of
from pynnet.systems.targets import learnable_targets

STEP = {
    "version": 2,
    "each": ["system", "fold"],
    "reads": ["system.SYSTEM", "age_groups", "seed"],
    "after": ["prepare_data", "draw_folds", "join_features", "join_stream"],
    "streams": {"ivector": "extract_ivectors", "own features": "import_features"},
    "writes": ["exp/systems/SYSTEM"],
    "resumes": True,
    "gpu": ["network"],
    "memory_mb": 1000,
}


def main(context: Context) -> None:
    work, name = context.work, context.subject
    for source in filter(None, map(publisher_of, work.settings.system[name].streams)):
        if not work.is_trained(source):
            return note(f"{name} is left out, as {source} is")
    job = SystemJob(work, name, context.scratch)
    if not learnable_targets(job.spec, job.fitting):
        if name == BASELINE:
            raise UserError(f"{name} has nothing to learn: {why_not(job.spec)}")
        return note(f"{name} is left out: {why_not(job.spec)}")
    with kept_for_good():
        kind_of(job.spec)
    system = System.fit(job.spec, job.fitting)
    system.save(work.system(name))
    write_history(context.scratch, work.system(name))
    job.write_answers(system)


def why_not(spec: SystemSpec) -> str:
    targets = " or ".join(spec.targets) if isinstance(spec.targets, list) else "any trait"
    who = "".join(f" with {trait} {label}" for trait, label in spec.speakers.items())
    members = ", or its members cannot give it" * (spec.kind == "fusion")
    if spec.crossed:
        return f"it crosses two or more of {targets}, which the training speakers do not have"
    return f"the training speakers{who} do not have two different labels for {targets}{members}"


if __name__ == "__main__":
    run_job(main)
