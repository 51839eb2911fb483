"""Stage 2: the universal background model, trained on the training speakers or taken from Kaldi."""

from job import Context, run_job
from pyfeat.checkpoints import Checkpoints, write_history
from pyfeat.gmm.models import FullGmm
from pyfeat.gmm.training import TrainingFrames, train_ubm
from pyfeat.ivector.sizes import choose_gaussians
from pyfeat.kaldi.models import read_gmm, require_matching, write_gmm
from pyfeat.progress import note
from pynnet.recipe.work import Work

STEP = {
    "version": 1,
    "reads": ["ubm", "seed"],
    "each": ["fold"],
    "after": ["draw_folds", "join_features"],
    "writes": ["exp/ubm"],
    "resumes": True,
}


def main(context: Context) -> None:
    work, settings = context.work, context.work.settings
    folder = work.models / "ubm"
    if settings.ubm.kaldi_file:
        ubm = read_gmm(settings.ubm.kaldi_file)
        require_matching(settings.frontend, ubm)
        if settings.ubm.gaussians not in (None, len(ubm.weights)):
            note(f"ubm.gaussians does not apply: the imported UBM has {len(ubm.weights)}")
        context.depends_on([settings.ubm.kaldi_file])
    else:
        total = training_frames(work)
        # A fold gets the size of the final UBM, for which its choices are made.
        wanted = choose_gaussians(settings.ubm.gaussians, training_frames(Work(work.root)))
        checkpoints = Checkpoints(context.scratch, write_gmm, read_gmm)
        ubm = train_ubm(
            TrainingFrames(work.stream("frames", *work.sets_in("train")), total),
            choose_gaussians(wanted, total),
            settings.ubm.covariance == "full",
            settings.seed,
            context.device,
            checkpoints,
        )
        write_history(context.scratch, folder)
    write_gmm(folder / "final.dubm", ubm.diagonal())
    if isinstance(ubm, FullGmm):
        write_gmm(folder / "final.ubm", ubm)


def training_frames(work: Work) -> int:
    return sum(map(int, work.utterance_table("utt2speech_frames", "train").values()))


if __name__ == "__main__":
    run_job(main)
