import ast
import subprocess
import sys

import pytest

from tests.helpers import ENVIRONMENT, ROOT


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.split(".")[0]


def imported_by(*patterns):
    paths = [path for pattern in patterns for path in ROOT.glob(pattern)]
    assert paths
    return {name for path in paths for name in imports(path)}


def test_imports_point_one_way():
    scripts = {"steps", "local", "runner", "job"}
    assert not imported_by("pyfeat/**/*.py") & {"pynnet", *scripts}
    assert not imported_by("pynnet/**/*.py") & scripts


def test_the_runner_needs_only_the_standard_library():
    found = imported_by(
        "steps/runner/*.py",
        "steps/run_step.py",
        "steps/close_work.py",
        "steps/run_task.py",
        "steps/submit.py",
    )
    assert found <= {"runner", *sys.stdlib_module_names}


def test_one_module_calls_kaldiio():
    sources = (
        p for top in ("pyfeat", "pynnet", "steps", "local") for p in (ROOT / top).rglob("*.py")
    )
    assert [path.name for path in sources if "kaldiio" in imports(path)] == ["archives.py"]


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("pynnet.cli", "numpy"),
        ("pyfeat.frontend.streams", "torch"),
        ("pynnet.prediction.command", "torch"),
    ],
)
def test_short_paths_stay_light(module, heavy):
    code = f"import sys, {module}; sys.exit({heavy!r} in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], env=ENVIRONMENT).returncode == 0
