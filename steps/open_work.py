"""Checks run.sh's options, locks and prepares the work folder, and hands back to run.sh."""

import argparse
import os
import shlex
import sys
from pathlib import Path
from typing import NoReturn

from pyfeat.device import usable_cores
from pyfeat.errors import UserError, describe_error
from pyfeat.files import write_text
from pynnet.recipe import choices as remembered
from pynnet.recipe.choices import Choices
from pynnet.recipe.locations import INSTALLED, ROOT
from pynnet.recipe.settings import Settings
from pynnet.recipe.work import Work
from runner import ledger, lock
from runner.run import LAST_STAGE, Refusal, Run

LOCK_DESCRIPTOR = 9  # run.sh closes it for its steps
MAX_JOBS = 1024


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}; see --help")


def assignment(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not key.strip() or not equals:
        raise argparse.ArgumentTypeError(f"expected KEY=VALUE, not {text!r}")
    return key.strip(), value.strip()


def filled(text: str) -> str:
    if not text or "\n" in text:  # usually a shell variable that was never set
        raise argparse.ArgumentTypeError("expected one line that is not empty")
    return text


def parse_options() -> argparse.Namespace:
    parser = Parser(add_help=False, allow_abbrev=False)
    for name in ("--recipe", "--corpus", "--work", "--systems"):
        parser.add_argument(name, type=filled)
    parser.add_argument("--stage", type=int, choices=range(LAST_STAGE + 1))
    parser.add_argument("--stop-stage", type=int, choices=range(LAST_STAGE + 1), default=LAST_STAGE)
    parser.add_argument("--nj", type=int, default=usable_cores())
    parser.add_argument("--cmd", choices=["local"])
    parser.add_argument("--set", type=assignment, action="append", default=[])
    options = parser.parse_args()
    if not 1 <= options.nj <= MAX_JOBS:
        parser.error(f"--nj must be from 1 to {MAX_JOBS}")
    if (options.stage or 0) > options.stop_stage:
        parser.error("--stop-stage comes before --stage")
    if any(key == "corpus" for key, _ in options.set):
        parser.error("give the corpus as --corpus PATH")
    if options.corpus and not Path(options.corpus).expanduser().is_dir():
        parser.error(f"--corpus {options.corpus} is not a folder")
    if options.systems:
        options.set.append(("systems", options.systems))
    return options


def work_folder(options: argparse.Namespace) -> Path:
    if options.work:
        return Path(remembered.absolute(options.work))
    if INSTALLED:
        return Path.cwd()
    if options.corpus and not options.recipe:
        raise UserError("--corpus without --recipe needs --work DIR")
    return remembered.recipe_folder(options.recipe or remembered.DEFAULT_RECIPE)


def decide(work: Path, options: argparse.Namespace) -> tuple[Choices, Settings]:
    recipe = remembered.recipe_name(options.recipe) if options.recipe else None
    if (work / remembered.CHOICES_FILE).exists():
        before = Choices.read(work)
        if recipe not in (None, before.recipe) and Path(recipe or "").name != before.title:
            raise UserError(f"{work} holds the work of {before.title}; use another --work")
        before = before.model_copy(update={"recipe": recipe or before.recipe})
    else:
        if options.stage:
            raise UserError(f"{work} holds no earlier run; check --work, or leave out --stage")
        for name in ("data", "exp"):
            if (work / name).is_dir() and any((work / name).iterdir()):
                raise UserError(f"{work / name} was not made by voxage; use another --work")
        before = Choices(recipe=recipe or (None if options.corpus else remembered.DEFAULT_RECIPE))
    choices = before.updated(options.corpus, options.set)
    settings = choices.settings()
    for path in (settings.corpus, settings.ubm.kaldi_file, settings.ivector.kaldi_file):
        if path and not path.exists():
            raise UserError(f"{path} does not exist; bring it back, or name another")
        if path and any(path.is_relative_to((work / name).resolve()) for name in ("data", "exp")):
            raise UserError(f"{path} would be overwritten by this run; copy it out of {work}")
    return choices, settings


def open_work() -> NoReturn:
    options = parse_options()
    work = work_folder(options)
    decide(work, options)  # a wrong call leaves nothing behind
    work.mkdir(parents=True, exist_ok=True)
    os.dup2(lock.lock_work(work), LOCK_DESCRIPTOR)
    choices, settings = decide(work, options)
    choices.write(work)
    lock.lock_jobs(work)
    ledger.follow_move(work)
    write_text(Work(work).settings_file, settings.model_dump_json(indent=2) + "\n")
    program = (
        "voxage run"
        if "VOXAGE_INSTALLED_PYTHON" in os.environ
        else os.path.relpath(ROOT / "run.sh")
    )
    program = "./run.sh" if program == "run.sh" else program
    command = " ".join([program, *map(shlex.quote, sys.argv[1:])])
    in_work = f"{program} --work {shlex.quote(str(work))}"
    Run(options.stage, options.stop_stage, options.nj, in_work, command).save(work)
    handed = {"VOXAGE_LOCKED_BY": str(os.getpid()), "VOXAGE_WORK": str(work)}
    os.execvpe("bash", ["bash", str(ROOT / "run.sh")], os.environ | handed)


if __name__ == "__main__":
    try:
        open_work()
    except (UserError, OSError) as error:
        print(f"error: {describe_error(error)}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UserError) else 1)
    except Refusal as refusal:
        sys.exit(f"error: {refusal}")
