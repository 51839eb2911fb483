"""Copies the recipe's scripts and settings into the wheel. The metadata is in setup.cfg."""

import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

RECIPE_FILES = (
    "*.sh",
    "steps/**/*.py",
    "local/*.py",
    "conf/**/*.yaml",
    "conf/*.conf",
    "conf/cmd.sh",
    "egs/*/recipe.yaml",
    "egs/*/run.sh",
    "egs/*/systems/*.yaml",
)


class BuildWithRecipe(build_py):
    def run(self) -> None:
        super().run()
        if self.editable_mode:
            return
        for pattern in RECIPE_FILES:
            for source in Path().glob(pattern):
                target = Path(self.build_lib, "pynnet", "share", source)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(source, target)


setup(cmdclass={"build_py": BuildWithRecipe})
