"""Stage 3: each utterance's statistics under the UBM, computed once for all passes."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from job import Context, run_job
from pyfeat.files import atomic_write
from pyfeat.gmm.moments import Moments
from pyfeat.ivector.statistics import BLOCK_FRAMES, Collector
from pyfeat.kaldi.archives import write_stream
from pyfeat.kaldi.models import read_gmm
from pyfeat.pieces import batches
from pyfeat.progress import Progress
from pynnet.recipe.work import Work
from shards import write_streams

STEP = {
    "version": 1,
    "each": ["fold"],
    "after": ["join_features", "train_ubm"],
    "writes": ["exp/statistics"],
    "resumes": True,
    "shards": True,
    "here": True,
    "gpu": True,
}


def main(context: Context) -> None:
    work = context.work
    blocks = {
        name: list(
            batches(work.stream("frames", name), BLOCK_FRAMES, work.lengths(name).__getitem__)
        )
        for name in work.set_names
    }
    write_streams(context, "statistics", blocks, partial(write, context), partial(add_up, work))


def write(context: Context, parts: Mapping[str, tuple[Sequence[str], Path]]) -> None:
    work = context.work
    ubm = read_gmm(work.ubm_file)
    collector = Collector(ubm, context.device)
    progress = Progress("utterances", sum(len(utts) for utts, _ in parts.values()))
    for name, (utts, scp) in parts.items():
        moments = Moments.zeros(*ubm.linear.shape) if name in work.sets_in("train") else None
        frames = map(work.stream("frames", name).__getitem__, utts)
        with write_stream(scp) as writer:
            for utt, rows in zip(utts, collector.statistics(frames, moments), strict=True):
                writer.add(utt, rows)
                progress.advance()
            if moments:
                save(scp.with_name(work.moments_file(name).name), moments.table)


def add_up(work: Work, name: str, folders: Sequence[Path]) -> None:
    if name in work.sets_in("train"):
        whole, nothing = (
            work.moments_file(name),
            Moments.zeros(*read_gmm(work.ubm_file).linear.shape),
        )
        save(whole, sum((np.load(folder / whole.name) for folder in folders), nothing.table))


def save(path: Path, table: np.ndarray) -> None:
    with atomic_write(path) as file:
        np.save(file, table)


if __name__ == "__main__":
    run_job(main)
