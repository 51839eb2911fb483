"""Stage 3: each utterance's statistics under the UBM, computed once for all passes."""

import numpy as np

from job import Context, run_job
from pyfeat.files import atomic_write
from pyfeat.gmm.moments import Moments
from pyfeat.ivector.statistics import Collector
from pyfeat.kaldi.archives import write_stream
from pyfeat.kaldi.models import read_gmm
from pyfeat.progress import Progress

STEP = {
    "version": 1,
    "each": ["fold"],
    "after": ["join_features", "train_ubm"],
    "writes": ["exp/statistics"],
    "resumes": True,
}


def main(context: Context) -> None:
    work = context.work
    ubm = read_gmm(work.ubm_file)
    collector = Collector(ubm, context.device)
    left = {
        name: work.stream("frames", name)
        for name in work.set_names
        if not work.scp("statistics", name).exists()
    }
    progress = Progress("utterances", sum(map(len, left.values())))
    for name, frames in left.items():
        moments = Moments.zeros(*ubm.linear.shape) if name in work.sets_in("train") else None
        with write_stream(work.scp("statistics", name)) as writer:
            for utt, rows in zip(
                frames, collector.statistics(frames.values(), moments), strict=True
            ):
                writer.add(utt, rows)
                progress.advance()
            if moments:
                with atomic_write(work.moments_file(name)) as file:
                    np.save(file, moments.table)


if __name__ == "__main__":
    run_job(main)
