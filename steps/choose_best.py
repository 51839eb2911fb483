"""Stage 7: the system `best`, which takes each trait from the system that is best at it on dev."""

from dataclasses import replace

from job import Context, run_job
from pyfeat.tsv import write_tsv
from pynnet.scoring.metrics import selection_error
from pynnet.systems.agreement import in_agreement
from pynnet.systems.specs import BEST

STEP = {
    "version": 1,
    "reads": ["systems"],
    "after": ["prepare_data", "train_system"],
    "writes": ["exp/systems/best"],
}


def main(context: Context) -> None:
    work = context.work
    systems = work.trained_systems()
    answers = {
        part: {name: work.answers(name, part) for name in systems} for part in ("dev", "test")
    }
    dev = work.examples("dev", all_utts=True)
    winners = {}
    for trait in work.traits.values():
        errors = {
            name: selection_error(trait, on_dev.estimates[trait.name], dev.truth(trait))
            for name, on_dev in answers["dev"].items()
            if trait.name in on_dev.estimates
        }
        if errors:  # on a tie, or with no labels on dev, the first wins: the baseline
            winners[trait.name] = min(errors, key=lambda name: errors[name])
    for part, by_system in answers.items():
        estimates = {trait: by_system[name].estimates[trait] for trait, name in winners.items()}
        estimates = in_agreement(estimates, work.traits.values())
        work.write_answers(BEST, part, replace(by_system[systems[0]], estimates=estimates))
    rows = [{"trait": trait, "system": name} for trait, name in winners.items()]
    write_tsv(work.winners_file, ["trait", "system"], rows)


if __name__ == "__main__":
    run_job(main)
