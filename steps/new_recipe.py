"""Usage: new_recipe.py NAME CORPUS [KEY=VALUE]... What `voxage new` hands over to."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

import yaml

from pyfeat.errors import UserError, WrongCall, as_exit_status
from pyfeat.files import write_text
from pynnet.recipe.choices import DEFAULT_RECIPE, Choices, absolute
from pynnet.recipe.handing_over import to_recipe
from pynnet.recipe.locations import CONF, INSTALLED, RECIPES
from pynnet.recipe.resolving import RECIPE_FILE, typed_value


def new_recipe(name: str, corpus: str, assignments: Sequence[str]) -> None:
    folder = Path(absolute(name)) if INSTALLED or os.sep in name else (RECIPES / name).resolve()
    if taken := [k for k in (RECIPE_FILE, "run.sh", "data", "exp") if (folder / k).exists()]:
        raise WrongCall(f"{folder} already has {taken[0]}; use it, or choose another name")
    if corpus and not os.path.exists(corpus := absolute(corpus)):
        raise WrongCall(f"--corpus {corpus} does not exist")
    if wrong := [each for each in assignments if "=" not in each]:
        raise WrongCall(f"--set: expected KEY=VALUE, not {wrong[0]!r}")
    pairs = [
        (key.strip(), text.strip()) for key, _, text in (a.partition("=") for a in assignments)
    ]
    choices = Choices().updated(corpus, pairs)
    try:
        choices.settings()
    except UserError as error:
        raise WrongCall(error) from None
    values = {"corpus": corpus or None} | {k: typed_value(k, v) for k, v in choices.changes.items()}
    write_text(folder / RECIPE_FILE, filled((CONF / "new_recipe.yaml").read_text("utf-8"), values))
    shutil.copy(RECIPES / DEFAULT_RECIPE / "run.sh", folder)
    (folder / "run.sh").chmod(0o755)
    script = shlex.quote(os.path.join(os.path.relpath(folder), "run.sh"))
    print(f"The settings are in {os.path.relpath(folder / RECIPE_FILE)}. To train: {script}")
    if corpus:
        to_recipe("--recipe", folder, "--work", folder, "--stop-stage", "0")


def filled(template: str, values: dict[str, object]) -> str:
    """Each value takes the place of its commented example, if it has one."""
    for key, value in values.items():
        line = yaml.safe_dump({key: value}, allow_unicode=True, width=sys.maxsize)
        if example := re.search(rf"^(# )?{re.escape(key)}:.*\n", template, re.MULTILINE):
            template = template[: example.start()] + line + template[example.end() :]
        else:
            template += line
    return template


if __name__ == "__main__":
    with as_exit_status():
        new_recipe(sys.argv[1], sys.argv[2], sys.argv[3:])
