"""Stage 9: the model folder of the system `best`."""

import numpy as np

from job import Context, run_job
from pyfeat.frontend.streams import OK, analyse_clip
from pyfeat.progress import note
from pynnet.prediction.packing import pack_model
from pynnet.prediction.vectors import Ivectors

STEP = {
    "version": 1,
    "after": ["train_ubm", "train_extractor", "train_system", "choose_best", "score"],
    "writes": ["exp/model"],
}
CHECKED_PER_SET = 5
TOLERANCE = 0.05  # of an i-vector's length; other models or features are far outside it


def main(context: Context) -> None:
    if gives_the_scored_ivectors(context):
        pack_model(context.work, context.work.exp / "model")
    else:
        note(
            "there is no model folder: the scores are for i-vectors that this run's front end and "
            "extractor do not give. To predict with Kaldi's models, set ubm.kaldi_file and "
            "ivector.kaldi_file"
        )


def gives_the_scored_ivectors(context: Context) -> bool:
    """Users may swap in their own streams, which prediction could not compute."""
    work, frontend = context.work, context.work.settings.frontend
    ivectors = Ivectors(frontend, work.ubm_file, work.extractor_file, context.device)
    errors = []
    for name, data in work.sets.items():
        stream = work.stream("ivector", name)
        utts = [utt for utt in data.speakers if utt in stream][:CHECKED_PER_SET]
        found = {utt: analyse_clip(data.clip(utt), frontend) for utt in utts}
        found = {utt: analysis for utt, analysis in found.items() if analysis.status == OK}
        for utt, ours in zip(found, ivectors.of(found.values()), strict=True):
            if stream[utt].shape != ours.shape:
                return False
            errors.append(np.linalg.norm(stream[utt] - ours) / np.linalg.norm(ours))
    return all(error <= TOLERANCE for error in errors)


if __name__ == "__main__":
    run_job(main)
