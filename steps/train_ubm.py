"""Stage 2: the universal background model, trained on the training speakers or taken from Kaldi."""

from job import Context, run_job
from pyfeat.checkpoints import Checkpoints, write_history
from pyfeat.gmm.models import FullGmm
from pyfeat.gmm.training import TrainingFrames, train_ubm
from pyfeat.ivector.sizes import choose_gaussians
from pyfeat.kaldi.models import read_gmm, require_matching, write_gmm
from pyfeat.progress import note
from pynnet.recipe.work import Work
from shards import sharing_of

STEP = {
    "version": 1,
    "reads": ["ubm", "seed"],
    "each": ["fold"],
    "after": ["draw_folds", "join_features"],
    "writes": ["exp/ubm"],
    "resumes": True,
    "shards": True,
    "gpu": True,
}


def main(context: Context) -> None:
    work, settings = context.work, context.work.settings
    folder, sharing = work.models / "ubm", sharing_of(context)
    if settings.ubm.kaldi_file:
        ubm = read_gmm(settings.ubm.kaldi_file)
        require_matching(settings.frontend, ubm)
        if settings.ubm.gaussians not in (None, len(ubm.weights)):
            note(f"ubm.gaussians does not apply: the imported UBM has {len(ubm.weights)}")
        context.depends_on([settings.ubm.kaldi_file])
    else:
        frames = TrainingFrames(
            work.stream("frames", *work.sets_in("train")), work.lengths("train")
        )
        # A fold gets the size of the final UBM, for which its choices are made.
        whole = sum(Work(work.root).lengths("train").values())
        wanted = choose_gaussians(settings.ubm.gaussians, whole)
        checkpoints = Checkpoints(context.scratch, write_gmm, read_gmm)
        ubm = train_ubm(
            frames,
            choose_gaussians(wanted, frames.total),
            settings.ubm.covariance == "full",
            settings.seed,
            context.device,
            checkpoints,
            sharing,
        )
        write_history(context.scratch, folder)
    write_gmm(folder / "final.dubm", ubm.diagonal())
    if isinstance(ubm, FullGmm):
        write_gmm(folder / "final.ubm", ubm)


if __name__ == "__main__":
    run_job(main)
