"""Stage 4: an i-vector for every utterance that holds speech."""

from job import Context, run_job
from pyfeat.ivector.extractor import Estimator
from pyfeat.ivector.sizes import require_memory
from pyfeat.kaldi.archives import write_stream
from pyfeat.kaldi.models import read_extractor
from pyfeat.progress import Progress

STEP = {
    "version": 1,
    "each": ["fold"],
    "after": ["collect_statistics", "train_extractor"],
    "writes": ["exp/ivectors"],
    "resumes": True,
}


def main(context: Context) -> None:
    work, free = context.work, context.device.free_bytes()
    extractor = read_extractor(work.extractor_file)
    require_memory(extractor.projections.shape, free, training=False)
    estimator = Estimator(extractor, context.device)
    left = {
        name: work.stream("statistics", name)
        for name in work.set_names
        if not work.scp("ivector", name).exists()
    }
    progress = Progress("utterances", sum(map(len, left.values())))
    for name, statistics in left.items():
        with write_stream(work.scp("ivector", name)) as writer:
            for utt, ivector in zip(
                statistics, estimator.ivectors(statistics.values()), strict=True
            ):
                writer.add(utt, ivector)
                progress.advance()


if __name__ == "__main__":
    run_job(main)
