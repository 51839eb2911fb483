"""Stage 9: the model folder of the system `best`."""

import numpy as np

from job import Context, run_job
from pyfeat.audio import read_clip
from pyfeat.device import Device
from pyfeat.frontend.excerpt import excerpt
from pyfeat.frontend.speech_streams import stream_maker
from pyfeat.frontend.streams import FRAME_STREAMS, OK, analyse_clip
from pyfeat.progress import note
from pynnet.prediction.packing import pack_model, packed_streams
from pynnet.prediction.vectors import Ivectors
from pynnet.systems.stream_names import IVECTOR, is_own

STEP = {
    "version": 2,
    "reads": ["card"],
    "after": ["train_ubm", "train_extractor", "train_system", "choose_best", "score"],
    "writes": ["exp/model"],
}
CHECKED_PER_SET = 5
TOLERANCE = 0.05  # of a vector's length; other models or features are far outside it


def main(context: Context) -> None:
    work = context.work
    streams = packed_streams(work)
    if own := list(filter(is_own, streams)):
        return note(f"there is no model folder: `best` reads {own[0]}, which voxage cannot compute")
    swapped = [name for name in streams if not is_ours(name, context)]
    if not swapped:
        pack_model(work, work.exp / "model")
    elif swapped != [IVECTOR]:
        note(f"there is no model folder: the scores are for a {swapped[-1]} that was swapped in")
    else:
        note(
            "there is no model folder: the scores are for i-vectors that this run's front end and "
            "extractor do not give. To predict with Kaldi's models, set ubm.kaldi_file and "
            "ivector.kaldi_file"
        )


def is_ours(stream: str, context: Context) -> bool:
    """Users may swap in their own streams, which prediction could not compute."""
    if stream in FRAME_STREAMS:
        return True
    work, frontend = context.work, context.work.settings.frontend
    if stream == IVECTOR:
        cpu = Device(threads=context.threads)  # as prediction
        ivectors = Ivectors(frontend, work.ubm_file, work.extractor_file, cpu)
    else:
        make = stream_maker(stream, work.encoder_folder)
    for name, data in work.sets.items():
        stored = work.stream(stream, name)
        for utt in [utt for utt in data.speakers if utt in stored][:CHECKED_PER_SET]:
            if (found := analyse_clip(data.clip(utt), frontend)).status != OK:
                continue
            if stream == IVECTOR:
                (ours,) = ivectors.of([found])
            else:
                samples = read_clip(data.clip(utt), frontend.sample_rate, frontend.high_hz)
                ours = make(excerpt(samples, work.stream("vad", name)[utt], frontend))
            ours, theirs = np.nan_to_num(ours), np.nan_to_num(stored[utt])
            limit = TOLERANCE * np.linalg.norm(ours)
            if ours.shape != theirs.shape or np.linalg.norm(theirs - ours) > limit:
                return False
    return True


if __name__ == "__main__":
    run_job(main)
