"""From one utterance's frames to its i-vector, with the model loaded, on one core.

Usage: one_ivector.py WORK. Kaldi reads the same models. Its time for one utterance, which holds
their loading, is taken from its time for many.
"""

import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

from contenders import KALDI
from processes import measure
from pyfeat.device import Device
from pyfeat.ivector.extractor import Estimator
from pyfeat.ivector.statistics import Collector
from pyfeat.kaldi.archives import write_stream
from pyfeat.kaldi.models import read_extractor, read_gmm
from pynnet.recipe.work import Work
from pynnet.text_tables import markdown

UTTERANCES = 100
BY_KALDI = """gmm-global-get-post --n=20 --min-post=0.025 "$1" scp:"$3" ark:- |
    ivector-extract "$2" scp:"$3" ark,s,cs:- ark:"$3.ivectors" """


def main(work: Work, folder: Path) -> None:
    frames, seconds = dict(islice(work.stream("frames", "test").items(), UTTERANCES + 1)), []
    for count in (1, len(frames)):
        with write_stream(scp := folder / f"{count}.scp") as writer:
            for utt in islice(frames, count):
                writer.add(utt, frames[utt])
        command = "bash", "-c", BY_KALDI, "bash", work.ubm_file, work.extractor_file, scp
        seconds.append(measure(command, folder / "log", KALDI).seconds)
    theirs = 1000 * (seconds[1] - seconds[0]) / UTTERANCES
    device, extractor = Device(threads=1), read_extractor(work.extractor_file)
    collector, estimator = Collector(read_gmm(work.ubm_file), device), Estimator(extractor, device)
    began = time.perf_counter()
    for each in frames.values():
        list(estimator.ivectors(list(collector.statistics([each]))))
    ours = 1000 * (time.perf_counter() - began) / len(frames)
    row = [f"{len(extractor.weights)} x {extractor.dim}", f"{theirs:.1f}", f"{ours:.1f}"]
    print(markdown([["model", "Kaldi, ms", "voxage, ms", ""], [*row, f"{theirs / ours:.1f}x"]]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Work.existing(sys.argv[1]), Path(name))
