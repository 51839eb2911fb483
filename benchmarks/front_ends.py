"""MFCCs and VAD to archives, as whole processes on all cores: stage 1 beside its peers.

Usage: front_ends.py WORK FOLDER. WORK has WAV files of 16 kHz. Peers that are not installed are
left out. The contenders take turns, so that a busy machine slows them alike.
"""

import importlib.util
import shlex
import sys
from pathlib import Path

import peer_front_end
from contenders import KALDI
from processes import measure, median
from pyfeat.allocation import usable_cores
from pyfeat.corpus.tables import write_table
from pynnet.recipe.locations import ROOT
from pynnet.recipe.work import Work
from pynnet.text_tables import markdown

ROUNDS = 3
BY_KALDI = (
    "compute-mfcc-feats --frame-length=20 --high-freq=3700 --num-ceps=20 --dither=0 "
    'scp:"$list" ark,scp:"$list.ark,$list.feats" && '
    'compute-vad --vad-energy-threshold=5.5 scp:"$list.feats" ark,scp:"$list.vad,$list.vads"'
)


def side_by_side(script: str, lists: list[Path]) -> list[object]:
    jobs = f'for list; do ({script}) & jobs+=($!); done; for j in "${{jobs[@]}}"; do wait $j; done'
    return ["bash", "-ec", jobs, "bash", *lists]


def main() -> None:
    work, folder, cores = Work.existing(sys.argv[1]), Path(sys.argv[2]).resolve(), usable_cores()
    files = [(utt, data.clip(utt).source) for data in work.sets.values() for utt in data.speakers]
    lists = [folder / f"{job}.list" for job in range(cores)]
    for job, path in enumerate(lists):
        write_table(path, dict(files[job::cores]))
    ours = [ROOT / "run.sh", "--work", folder / "voxage", "--corpus", work.root / "data"]
    measure([*ours, "--set", "frontend.preset=kaldi", "--stop-stage", 0], folder / "log")
    commands = {"voxage": [*ours, "--stage", 1, "--stop-stage", 1]}
    commands["Kaldi"] = side_by_side(BY_KALDI, lists)
    for name in filter(importlib.util.find_spec, peer_front_end.LIBRARIES):
        script = shlex.join([sys.executable, peer_front_end.__file__, name])
        commands[name] = side_by_side(f'{script} "$list" "$list"', lists)
    rounds = [[measure(k, folder / "log", KALDI) for k in commands.values()] for _ in range(ROUNDS)]
    costs = list(map(median, zip(*rounds, strict=True)))
    rows = [
        [name, f"{c.seconds:.1f}", f"{c.seconds / costs[0].seconds:.2f}x", f"{c.peak_mb:.0f}"]
        for name, c in zip(commands, costs, strict=True)
    ]
    print(markdown([[f"{len(files)} files", "seconds", "over voxage", "peak MB"], *rows]))


if __name__ == "__main__":
    main()
