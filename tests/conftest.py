import os
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import settings

from pyfeat.device import Device
from tests.helpers import QUICK, Recipe, small_corpus

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """Whole runs go first, so that parallel workers end on short tests, and together."""
    items.sort(key=lambda item: item.path.parent.name not in ("steps", "tests", "local"))


@pytest.fixture(scope="session")
def mini_corpus():
    folder = Path(os.environ.get("VOXAGE_TEST_DATA", ""), "corpora", "speechocean762-mini")
    if not folder.is_dir():
        pytest.skip("VOXAGE_TEST_DATA does not name the folder with corpora/speechocean762-mini")
    return folder.resolve()


@pytest.fixture(scope="session")
def kaldi():
    """Runs a shell line with Kaldi's programs in a folder."""
    path = os.pathsep.join([os.environ["PATH"], os.environ.get("VOXAGE_KALDI", "")])
    if not shutil.which("ivector-extract", path=path):
        pytest.skip("Kaldi's programs are neither on PATH nor in VOXAGE_KALDI")

    def run(line, folder):
        environment = os.environ | {"PATH": path, "LC_ALL": "C", "OPENBLAS_NUM_THREADS": "1"}
        command = ["bash", "-eo", "pipefail", "-c", line]
        result = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stderr[-2000:]

    return run


@pytest.fixture(scope="session")
def cpu():
    return Device(threads=2)


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    return small_corpus(tmp_path_factory.mktemp("corpus"))


@pytest.fixture(scope="session")
def finished(corpus, tmp_path_factory):
    """A whole run on the small synthetic corpus. Tests that change it take `copy`."""
    recipe = Recipe(tmp_path_factory.mktemp("finished") / "work")
    recipe.run("--corpus", corpus, *QUICK)
    return recipe


@pytest.fixture
def copy(finished, tmp_path):
    return Recipe(shutil.copytree(finished.work, tmp_path / "copied work"))
