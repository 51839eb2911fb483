import json
import os
import shutil
import subprocess
import sys
import zipfile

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
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    assert {path.name for path in (tmp_path / "site").glob("py*")} == {"pyfeat", "pynnet"}
    assert not (tmp_path / "site" / "steps").exists()

    def installed(*words):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        command = [sys.executable, "-m", "pynnet", *words]
        return subprocess.check_output(command, cwd=tmp_path / "study", env=environment, text=True)

    (tmp_path / "study").mkdir()
    installed("run", "--corpus", corpus, *QUICK, "--systems", "baseline")
    assert "/site/pynnet/share/steps/" in (tmp_path / "study/exp/log/score.log").read_text()
    answer = installed("predict", "--model", "exp/model", "--format", "json", corpus / "s00-0.wav")
    assert json.loads(answer)[0]["status"] == "ok"
    assert "shipped-" in installed("predict", corpus / "s00-0.wav")
