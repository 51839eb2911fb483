"""Whether this machine has a GPU that torch can use, and how many jobs fit on it."""

import os
import shutil
import subprocess
import sys

AUTO = "auto"
LEAST_MB, JOB_MB = 6000, 3000
MAX_JOBS = 4  # each holds its own copy of the model there
PROBE_SECONDS = 120
# A card or a driver may be too old for torch's build, which shows only when a kernel runs.
_PROBE = """
import sys, torch
torch.ones(2, device=sys.argv[1]).sum().item()
print(torch.cuda.mem_get_info(sys.argv[1])[0] // 10**6)
"""


def choose_device(wanted: str, may_probe: bool, extractor_mb: float) -> tuple[str, int]:
    """The device, and how many jobs may use it at once."""
    if wanted == "cpu" or not may_probe:
        return "cpu" if wanted == AUTO else wanted, MAX_JOBS
    name = "cuda" if wanted == AUTO else wanted
    free = _free_mb(name)
    if wanted == AUTO and free < max(LEAST_MB, extractor_mb + JOB_MB / 2):
        return "cpu", MAX_JOBS
    return name, max(1, min(free // JOB_MB, MAX_JOBS))


def _free_mb(name: str) -> int:
    if not shutil.which("nvidia-smi") or os.environ.get("CUDA_VISIBLE_DEVICES") == "":
        return 0  # without waiting for torch's import
    try:
        command = sys.executable, "-c", _PROBE, name
        probe = subprocess.run(command, capture_output=True, check=True, timeout=PROBE_SECONDS)
    except subprocess.SubprocessError:
        return 0
    return int(probe.stdout.split()[-1])
