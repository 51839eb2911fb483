"""Checks run.sh's options, locks and prepares the work folder, and hands back to run.sh."""

import argparse
import os
import shlex
import sys
from pathlib import Path
from typing import NoReturn

from pyfeat.allocation import allocated_cores, free_host_bytes, usable_cores
from pyfeat.errors import UserError, as_exit_status
from pyfeat.files import write_text
from pyfeat.ivector.sizes import THESIS_DIM, THESIS_GAUSSIANS, extractor_bytes
from pynnet.recipe import choices as remembered
from pynnet.recipe.choices import DEFAULT_RECIPE, Choices
from pynnet.recipe.locations import CONF, INSTALLED, RECIPES, ROOT
from pynnet.recipe.resolving import RECIPE_FILE
from pynnet.recipe.settings import Settings
from pynnet.recipe.work import Work
from runner import cluster, ledger, lock
from runner.gpu import AUTO, choose_device
from runner.run import LAST_STAGE, Refusal, Run
from runner.site import Site, read_site

LOCK_DESCRIPTOR = 9  # run.sh closes it for its steps
MAX_JOBS = 1024
FIRST_GPU_STAGE = 2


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
    for name in ("--recipe", "--corpus", "--work", "--systems", "--cmd"):
        parser.add_argument(name, type=filled)
    parser.add_argument("--stage", type=int, choices=range(LAST_STAGE + 1))
    parser.add_argument("--stop-stage", type=int, choices=range(LAST_STAGE + 1), default=LAST_STAGE)
    parser.add_argument("--nj", type=int)
    parser.add_argument("--setup", choices=["cpu", "cuda"])
    parser.add_argument("--set", type=assignment, action="append", default=[])
    options = parser.parse_args()
    if options.nj is not None and not 1 <= options.nj <= MAX_JOBS:
        parser.error(f"--nj must be from 1 to {MAX_JOBS}")
    if (options.stage or 0) > options.stop_stage:
        parser.error("--stop-stage comes before --stage")
    if any(key == "corpus" for key, _ in options.set):
        parser.error("give the corpus as --corpus PATH")
    if options.corpus and not Path(options.corpus).expanduser().exists():
        parser.error(f"--corpus {options.corpus} does not exist")
    if options.setup:
        options.stage, options.stop_stage = None, 0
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
    return remembered.recipe_folder(options.recipe or DEFAULT_RECIPE)


def earlier_choices(work: Path, options: argparse.Namespace) -> Choices:
    own = remembered.recipe_name(str(work)) if (work / RECIPE_FILE).is_file() else None
    recipe = remembered.recipe_name(options.recipe) if options.recipe else None
    if not (work / remembered.CHOICES_FILE).exists():
        if options.stage:
            raise UserError(f"{work} holds no earlier run; check --work, or leave out --stage")
        for name in ("data", "exp"):
            if (work / name).is_dir() and any((work / name).iterdir()):
                raise UserError(f"{work / name} was not made by voxage; use another --work")
        return Choices(recipe=recipe or own or (None if options.corpus else DEFAULT_RECIPE))
    before = Choices.read(work)
    is_renamed = Path(recipe or own or "").name != before.title
    if own and before.recipe != own and (recipe == own or (before.recipe and not recipe)):
        # A recipe's folder that was copied starts from its own settings; one that moved goes on.
        is_copy = is_renamed and before.recipe and (RECIPES / before.recipe / RECIPE_FILE).exists()
        return Choices(recipe=own) if is_copy else before.model_copy(update={"recipe": own})
    if recipe not in (None, before.recipe) and is_renamed:
        raise UserError(f"{work} holds the work of {before.title}; use another --work")
    return before.model_copy(update={"recipe": recipe or before.recipe})


def decide(work: Path, options: argparse.Namespace) -> tuple[Choices, Settings]:
    before = earlier_choices(work, options)
    choices = before.updated(options.corpus, options.set)
    settings = choices.settings()
    features = (path for paths in (settings.features or {}).values() for path in paths)
    for path in (settings.corpus, settings.ubm.kaldi_file, settings.ivector.kaldi_file, *features):
        if path and not path.exists():
            raise UserError(f"{path} does not exist; bring it back, or name another")
        if path and any(path.is_relative_to((work / name).resolve()) for name in ("data", "exp")):
            raise UserError(f"{path} would be overwritten by this run; copy it out of {work}")
    return choices, settings


def site_of(work: Path, choices: Choices, options: argparse.Namespace) -> Site:
    recipe = [remembered.recipe_folder(choices.recipe)] if choices.recipe else []
    try:
        return read_site(options.cmd, [CONF, *recipe, work])
    except Refusal as refusal:
        raise UserError(refusal) from None


def device_of(settings: Settings, site: Site, options: argparse.Namespace) -> tuple[str, int]:
    # A batch job may see GPUs of its node that it was not given.
    is_ours = not site.cmd and (not allocated_cores() or "CUDA_VISIBLE_DEVICES" in os.environ)
    gaussians, dim = settings.ubm.gaussians or THESIS_GAUSSIANS, settings.ivector.dim or THESIS_DIM
    needed = extractor_bytes(gaussians, settings.frontend.dim, dim, training=True) / 1e6
    may_probe = is_ours and options.stop_stage >= FIRST_GPU_STAGE
    device, jobs = choose_device(settings.device, may_probe, needed)
    if settings.device == AUTO and device != "cpu":
        print("note: this run uses the GPU; --set device=cpu leaves it alone")
    return device, jobs


def plan(work: Path, site: Site, gpu_jobs: int, options: argparse.Namespace) -> Run:
    nj = options.nj or (site.nj if site.cmd else usable_cores())
    if not site.cmd and 0 < allocated_cores() < nj:
        print(f"note: --nj is lowered to the {(nj := allocated_cores())} cores of this batch job")
    program = os.path.relpath(ROOT / "run.sh")
    program = "./run.sh" if program == "run.sh" else program
    program = "voxage run" if "VOXAGE_INSTALLED_PYTHON" in os.environ else program
    return Run(
        stage=options.stage,
        stop_stage=options.stop_stage,
        nj=nj,
        program=f"{program} --work {shlex.quote(str(work))}"
        + f" --cmd {shlex.quote(options.cmd or '')}" * bool(options.cmd),
        command=" ".join([program, *map(shlex.quote, sys.argv[1:])]),
        is_nj_given=bool(options.nj),
        cmd=site.cmd,
        stage_options=site.stage_options,
        free_mb=free_host_bytes() // 10**6,
        setup=options.setup,
        gpu_jobs=gpu_jobs,
    )


def open_work() -> NoReturn:
    options = parse_options()
    work = work_folder(options)
    site = site_of(work, decide(work, options)[0], options)  # a wrong call leaves nothing behind
    work.mkdir(parents=True, exist_ok=True)
    os.dup2(lock.lock_work(work), LOCK_DESCRIPTOR)
    choices, settings = decide(work, options)
    choices.write(work)
    for key in choices.overridden() - dict(options.set).keys():
        print(f"note: an earlier --set {key} still overrides the recipe; --set {key}= forgets it")
    cluster.cancel_leftovers(work)
    lock.lock_jobs(work)
    lock.await_tasks(work)
    ledger.follow_move(work)
    device, gpu_jobs = device_of(settings, site, options)
    settings = settings.model_copy(update={"device": device})
    write_text(Work(work).settings_file, settings.model_dump_json(indent=2) + "\n")
    plan(work, site, gpu_jobs, options).save(work)
    handed = {"VOXAGE_LOCKED_BY": str(os.getpid()), "VOXAGE_WORK": str(work)}
    handed["VOXAGE_FETCHES"] = "yes" * bool(options.setup or site.cmd)
    sys.stdout.flush()
    os.execvpe("bash", ["bash", str(ROOT / "run.sh")], os.environ | handed)


if __name__ == "__main__":
    with as_exit_status(Refusal, wrong_call=UserError):
        open_work()
