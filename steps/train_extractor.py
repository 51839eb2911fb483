"""Stage 3: the total-variability model, trained on the training speakers or taken from Kaldi."""

from functools import partial

import numpy as np

from job import Context, run_job
from pyfeat.checkpoints import Checkpoints, write_history
from pyfeat.gmm.moments import Moments
from pyfeat.ivector.sizes import choose_dim, require_memory
from pyfeat.ivector.training import train_extractor
from pyfeat.kaldi.models import read_extractor, read_gmm, require_matching, write_extractor
from pyfeat.progress import note
from shards import sharing_of

STEP = {
    "version": 1,
    "reads": ["ivector", "seed"],
    "each": ["fold"],
    "after": ["train_ubm", "collect_statistics"],
    "writes": ["exp/extractor"],
    "resumes": True,
    "shards": True,
    "gpu": True,
}


def main(context: Context) -> None:
    work, settings = context.work, context.work.settings
    ubm, sharing = read_gmm(work.ubm_file), sharing_of(context)
    if settings.ivector.kaldi_file:
        extractor = read_extractor(settings.ivector.kaldi_file)
        require_matching(settings.frontend, ubm, extractor)
        if settings.ivector.dim not in (None, extractor.dim):
            note(f"ivector.dim does not apply: the imported extractor has {extractor.dim}")
        context.depends_on([settings.ivector.kaldi_file])
    else:
        names = work.sets_in("train")
        statistics = work.stream("statistics", *names)
        gaussians, features = ubm.linear.shape
        dim = choose_dim(settings.ivector.dim, len(statistics), gaussians, features)
        require_memory((gaussians, features, dim), context.device.free_bytes(), training=True)
        extractor = train_extractor(
            ubm,
            statistics,
            Moments(np.sum([np.load(work.moments_file(name)) for name in names], axis=0)),
            dim,
            settings.ivector.passes,
            settings.seed,
            context.device,
            Checkpoints(context.scratch, partial(write_extractor, precision="F"), read_extractor),
            sharing,
        )
        write_history(context.scratch, work.extractor_file.parent)
    write_extractor(work.extractor_file, extractor)


if __name__ == "__main__":
    run_job(main)
