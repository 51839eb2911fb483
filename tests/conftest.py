import os
import shutil
import subprocess
import tempfile

import pytest
from hypothesis import settings

from pyfeat.device import Device
from tests.helpers import ENVIRONMENT, QUICK, Recipe, call, shared, small_corpus

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """Whole runs go first, so that parallel workers end on short tests, and together."""
    items.sort(key=lambda item: item.path.parent.name not in ("steps", "tests", "local"))


@pytest.fixture(scope="session")
def mini_corpus():
    return shared("corpora/speechocean762-mini")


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
def slurm():
    """A real Slurm of one node on loopback. Gives the tasks in its queue, as (id, name, state)."""
    script = shared("peers/slurm_single_node.sh")
    if not shutil.which("slurmctld", path=f"{os.environ['PATH']}:/usr/sbin"):
        pytest.skip("Slurm's daemons are not installed")
    ports = {"TEST_SLURM_PORT": str(20000 + os.getpid() % 5000 * 2)}
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # its sockets need a short path
        subprocess.run(["bash", script, "start", folder], env=os.environ | ports, check=True)
        ENVIRONMENT["SLURM_CONF"] = f"{folder}/slurm.conf"
        listing = "squeue", "--noheader", "--array", "--format=%i %j %T"
        yield lambda: [line.split() for line in call(*listing).stdout.splitlines()]
        subprocess.run(["bash", script, "stop", folder], check=True)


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
