"""Stage 4: an i-vector for every utterance that holds speech."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import batched
from pathlib import Path

from job import Context, run_job
from pyfeat.ivector.extractor import BATCH_UTTERANCES, Estimator
from pyfeat.ivector.sizes import require_memory
from pyfeat.kaldi.archives import write_stream
from pyfeat.kaldi.models import read_extractor
from pyfeat.progress import Progress
from shards import write_streams

STEP = {
    "version": 1,
    "each": ["fold"],
    "after": ["collect_statistics", "train_extractor"],
    "writes": ["exp/ivectors"],
    "resumes": True,
    "shards": True,
    "here": True,
    "gpu": True,
}


def main(context: Context) -> None:
    work = context.work
    blocks = {
        k: list(batched(work.stream("statistics", k), BATCH_UTTERANCES)) for k in work.set_names
    }
    write_streams(context, "ivector", blocks, partial(write, context))


def write(context: Context, parts: Mapping[str, tuple[Sequence[str], Path]]) -> None:
    work, free = context.work, context.device.free_bytes()
    extractor = read_extractor(work.extractor_file)
    require_memory(extractor.projections.shape, free, training=False)
    estimator = Estimator(extractor, context.device)
    progress = Progress("utterances", sum(len(utts) for utts, _ in parts.values()))
    for name, (utts, scp) in parts.items():
        statistics = map(work.stream("statistics", name).__getitem__, utts)
        with write_stream(scp) as writer:
            for utt, ivector in zip(utts, estimator.ivectors(statistics), strict=True):
                writer.add(utt, ivector)
                progress.advance()


if __name__ == "__main__":
    run_job(main)
