"""Where jobs run and what they ask for, from cmd.sh and --cmd."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from runner.convention import Config, option_in, words_of
from runner.run import LAST_STAGE, Refusal
from runner.schedulers import PROGRAMS
from runner.step import SCRIPTS

LOCAL = "local"
_READ = f"""for file; do . "$file" >&2 || exit; done
printf '%s\\0' "$cmd" "$cluster_nj"
for stage in {{0..{LAST_STAGE}}}; do printf '%s\\0' "${{stage_options[stage]}}"; done
"""


class Site(NamedTuple):
    cmd: list[str]  # empty for this machine
    nj: int
    stage_options: list[list[str]]


def read_site(given: str | None, folders: Sequence[Path]) -> Site:
    """A later folder's files override an earlier one's."""
    files = [path for folder in folders if (path := folder / "cmd.sh").is_file()]
    sourced = subprocess.run(
        ["bash", "-c", _READ, "cmd.sh", *files], capture_output=True, text=True
    )
    if sourced.returncode or not sourced.stdout:
        raise Refusal(f"{files[-1]} fails: {' '.join(sourced.stderr.split())}")
    cmd, nj, *options, _ = sourced.stdout.split("\0")
    if not nj.isdecimal() or not int(nj):
        raise Refusal(f"{files[-1]}: cluster_nj must be a number from 1, not {nj!r}")
    launcher = _launcher(words_of(given or cmd, "--cmd"), folders)
    stage_options = [words_of(text, files[-1]) for text in options]
    for words in (launcher, *stage_options):
        if not (threads := option_in(words, "num-threads") or "1").isdecimal():
            raise Refusal(f"--num-threads takes a number, not {threads}")
    return Site(launcher, int(nj), stage_options)


def _launcher(words: list[str], folders: Sequence[Path]) -> list[str]:
    kind, *options = words or [LOCAL]
    if kind.lower() == LOCAL:
        return []
    program = PROGRAMS.get(kind.lower(), os.path.expanduser(kind))
    # Kaldi's recipes have their launchers in utils/, which their path.sh puts on PATH.
    if not (found := shutil.which(program, path=f"{os.environ.get('PATH', '')}{os.pathsep}utils")):
        raise Refusal(
            f"--cmd {kind}: {program} is not found; give {LOCAL}, slurm, sge or a program"
        )
    if (kind := kind.lower()) not in PROGRAMS:
        return [found, *options]
    configs = (path for folder in folders for path in folder.glob(f"{kind}.conf"))
    config = Path(option_in(options, "config") or list(configs)[-1])
    if not option_in(options, "config"):
        Config.read(config)
        options = ["--config", str(config), *options]
    return [sys.executable, str(SCRIPTS / "submit.py"), kind, *options]
