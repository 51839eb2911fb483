"""Commands that run.sh or a script under steps/ carries out, in the place of this process."""

import os
import sys
from pathlib import Path
from typing import NoReturn

from pynnet.recipe.locations import ROOT


def to_recipe(*words: str | Path) -> NoReturn:
    sys.stdout.flush()
    environment = os.environ | {"VOXAGE_INSTALLED_PYTHON": sys.executable}
    os.execvpe("bash", ("bash", ROOT / "run.sh", *words), environment)


def to_script(name: str, *words: str | Path) -> NoReturn:
    os.execv(sys.executable, (sys.executable, ROOT / "steps" / f"{name}.py", *words))
