"""What a work folder remembers of the command lines that it was run with."""

import json
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pyfeat.errors import UserError
from pyfeat.files import write_text
from pyfeat.schema import Schema, checked, did_you_mean
from pyfeat.yaml_files import read_yaml
from pynnet.recipe.locations import RECIPES
from pynnet.recipe.resolving import RECIPE_FILE, resolve_settings
from pynnet.recipe.settings import Settings

CHOICES_FILE = "work.json"
DEFAULT_RECIPE = "demo"


class Choices(Schema):
    format_version: Literal[1, 2] = 2
    recipe: str | None = None  # a name under egs/, or an absolute path
    corpus: str | None = None
    changes: dict[str, str] = {}  # noqa: RUF012 (pydantic copies defaults)

    @classmethod
    def read(cls, work: Path) -> "Choices":
        path = work / CHOICES_FILE
        try:
            values = json.loads(path.read_bytes())
        except ValueError:
            raise UserError(f"{path} is damaged; mend it, or use another --work") from None
        choices = checked(cls, values, f"{path} is from a newer voxage, or damaged")
        return choices._with_its_systems(work) if choices.format_version == 1 else choices

    def _with_its_systems(self, work: Path) -> "Choices":
        """In format 1, the default and `all` meant fewer systems, which the folder keeps."""
        stored, changes = work / "exp" / "settings.json", dict(self.changes)
        recipe = Path(RECIPES, self.recipe or "", RECIPE_FILE)
        is_default = "systems" not in changes | (read_yaml(recipe) if recipe.exists() else {})
        if stored.exists() and (
            is_default or "all" in re.findall(r"\w+", changes.get("systems", ""))
        ):
            changes["systems"] = ",".join(json.loads(stored.read_bytes())["systems"])
        return Choices(recipe=self.recipe, corpus=self.corpus, changes=changes)

    def write(self, work: Path) -> None:
        write_text(work / CHOICES_FILE, self.model_dump_json(indent=2) + "\n")

    def updated(self, corpus: str | None, assignments: Sequence[tuple[str, str]]) -> "Choices":
        changes = dict(self.changes)
        for key, value in assignments:
            changes.pop(key, None)  # the latest goes last, and so wins
            if value:
                is_path = key.endswith("_file") and value != "null"
                is_path |= key.endswith((".model", ".pretrained")) and os.path.isdir(
                    absolute(value)
                )
                changes[key] = absolute(value) if is_path else value
                if key.startswith("features.") and not value.startswith("["):
                    changes[key] = ",".join(absolute(path.strip()) for path in value.split(","))
        corpus = absolute(corpus) if corpus else self.corpus
        return Choices(recipe=self.recipe, corpus=corpus, changes=changes)

    def settings(self) -> Settings:
        folder = recipe_folder(self.recipe) if self.recipe else None
        return resolve_settings(folder, self.corpus, self.changes)

    def overridden(self) -> set[str]:
        """The changes to settings that the recipe has a line for, as `voxage new` writes them."""
        path = recipe_folder(self.recipe) / RECIPE_FILE if self.recipe else None
        keys = [f"{key}." for key in (read_yaml(path) if path else ()) if "." in key]
        return {key for key in self.changes if f"{key}.".startswith(tuple(keys))}

    @property
    def title(self) -> str:
        return Path(self.recipe or self.corpus or "").name

    def command(self) -> str:
        """The command that gives this work folder, without the paths of this machine."""
        words = ["./run.sh"]
        words += ["--recipe", Path(self.recipe).name] if self.recipe else []
        words += ["--corpus", "PATH"] if self.corpus else []
        words += ["--work", "DIR"]
        for key, value in self.changes.items():
            words += ["--set", f"{key}={'PATH' if os.path.isabs(value) else value}"]
        return shlex.join(words)


def absolute(path: str) -> str:
    return str(Path(path).expanduser().resolve())


def recipe_folder(recipe: str) -> Path:
    """The folder of a recipe's name or path. A bare name is first looked for under egs/."""
    for folder in [RECIPES / recipe] * (os.sep not in recipe) + [Path(recipe).expanduser()]:
        if (folder / RECIPE_FILE).is_file():
            return folder.resolve()
    names = {path.parent.name for path in RECIPES.glob(f"*/{RECIPE_FILE}")}
    hint = did_you_mean(recipe, names) or f"; there are {', '.join(sorted(names))}"
    raise UserError(f"{recipe} is no recipe, nor a folder with a {RECIPE_FILE}{hint}")


def recipe_name(recipe: str) -> str:
    """Recipes under egs/ are remembered by name, so that the checkout may move."""
    folder = recipe_folder(recipe)
    return folder.name if folder.parent == RECIPES else str(folder)
