import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv

from tests.helpers import QUICK, ROOT


def test_the_wheel_trains_and_predicts_outside_the_checkout(corpus, tmp_path):
    leftovers = shutil.ignore_patterns(".*", "exp", "data", "corpus", "build", "*.egg-info")
    for name in ("pyfeat", "pynnet", "steps", "local", "conf", "egs"):
        shutil.copytree(
            ROOT / name, tmp_path / "source" / name, ignore=leftovers if name == "egs" else None
        )
    for path in filter(os.path.isfile, ROOT.iterdir()):
        shutil.copy(path, tmp_path / "source")
    build = [
        sys.executable,
        "-m",
        "build",
        "--no-isolation",
        "--outdir",
        tmp_path,
        tmp_path / "source",
    ]
    subprocess.run(build, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    environment, study = tmp_path / "env", tmp_path / "study"
    venv.create(environment, symlinks=True)
    (site,) = environment.glob("lib/*/site-packages")
    pip = sys.executable, "-m", "pip", "--python", environment / "bin/python"
    subprocess.run(
        [*pip, "install", "--quiet", "--no-deps", "--ignore-installed", wheel], check=True
    )
    assert {path.name for path in site.iterdir() if "voxage" not in path.name} == {
        "pyfeat",
        "pynnet",
    }
    # Lends it the dependencies, but not the checkout, which a .pth file there would add.
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    def installed(*words):
        variables = {"PATH": f"{environment}/bin:/usr/bin:/bin", "HOME": os.environ["HOME"]}
        return subprocess.check_output(words, cwd=tmp_path, env=variables, text=True)

    installed("voxage", "new", "study", "--corpus", corpus, *QUICK, "--set", "systems=baseline")
    installed(study / "run.sh")
    assert f"{site}/pynnet/share/steps/" in (study / "exp/log/score.log").read_text()
    predict = "voxage", "predict", "--format", "json", corpus / "s00-0.wav"
    assert json.loads(installed(*predict, "--model", "study/exp/model"))[0]["status"] == "ok"
    assert "shipped-" in installed(*predict)
