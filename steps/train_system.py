"""Stages 5 and 6: fit one system on train, and answer for dev and test."""

from job import Context, run_job
from pyfeat.checkpoints import write_history
from pyfeat.errors import UserError
from pyfeat.progress import note
from pynnet.systems.answers import Answers
from pynnet.systems.contract import Fitting
from pynnet.systems.specs import BASELINE
from pynnet.systems.system import System, learnable_targets

STEP = {
    "version": 1,
    "each": "system",
    "reads": ["system.SYSTEM", "age_groups", "seed"],
    "after": ["prepare_data", "join_features", "extract_ivectors"],
    "writes": ["exp/systems/SYSTEM"],
    "resumes": True,
}


def main(context: Context) -> None:
    work, settings, name = context.work, context.work.settings, context.system
    spec, folder = settings.system[name], work.system(name)
    train, dev = work.examples("train", spec.inputs), work.examples("dev", spec.inputs)
    if not learnable_targets(spec, work.traits, train):
        targets = "any trait" if spec.targets == "all" else " or ".join(spec.targets)
        why = f"the training speakers do not have two different labels for {targets}"
        if name == BASELINE:
            raise UserError(f"{name} has nothing to learn: {why}")
        return note(f"{name} is left out: {why}")
    fitting = Fitting(train, dev, context.scratch, settings.seed, settings.device)
    system = System.fit(spec, work.traits, fitting)
    system.save(folder)
    write_history(context.scratch, folder)
    for part in ("dev", "test"):
        estimates = system.predict(work.examples(part, spec.inputs))
        work.write_answers(
            name, part, Answers.of(work.sets[part].speakers, work.statuses(part), estimates)
        )


if __name__ == "__main__":
    run_job(main)
