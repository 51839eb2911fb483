"""Stage 8: the median pitch of a few utterances per speaker and age, for the report."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from job import Context, run_job
from pyfeat.audio import Clip, read_clip
from pyfeat.corpus.datadir import DataDir
from pyfeat.corpus.tables import write_table
from pyfeat.corpus.traits import AGE
from pyfeat.device import Device
from pyfeat.errors import UserError
from pyfeat.frontend.excerpt import RATE
from pyfeat.frontend.pitch import HIGHEST_HZ
from pyfeat.frontend.prosody import median_pitch

STEP = {
    "version": 1,
    "after": ["prepare_data"],
    "writes": ["exp/utt2pitch"],
}
PER_SPEAKER, MAX_SECONDS = 3, 20


def main(context: Context) -> None:
    work = context.work
    clips = {utt: data.clip(utt) for data in work.sets.values() for utt in sampled(data)}
    medians = Device(threads=context.threads).stream(pitch_of, clips.values())
    found = {utt: hertz for utt, hertz in zip(clips, medians, strict=True) if hertz}
    write_table(work.pitch_file, found)


def sampled(data: DataDir) -> Iterator[str]:
    taken: Counter[object] = Counter()
    for utt, age in data.labels.get(AGE, {}).items():
        taken[key := (data.speakers[utt], int(age))] += 1
        if taken[key] <= PER_SPEAKER:
            yield utt


def pitch_of(clip: Clip) -> float | None:
    try:
        samples = read_clip(clip, RATE, HIGHEST_HZ)
    except UserError:  # stage 1 lists these
        return None
    hertz = median_pitch(samples[: MAX_SECONDS * RATE])
    return None if np.isnan(hertz) else round(hertz, 1)


if __name__ == "__main__":
    run_job(main)
