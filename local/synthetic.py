"""The demo's corpus, generated into the work folder: large enough for 600-dimensional i-vectors."""

from pathlib import Path

import numpy as np
import soundfile

from pyfeat.corpus.datadir import Corpus, DataDir, read_corpus, write_data_dir
from pyfeat.corpus.synthetic import RATE, Voice
from pyfeat.errors import UserError
from pyfeat.files import write_text
from pyfeat.progress import Progress
from pynnet.recipe.settings import Settings

AGES = (5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 21, 28, 40)
VOICES_PER_AGE_AND_GENDER = 4
UTTERANCES_PER_VOICE = 15


def import_corpus(settings: Settings, own_folder: Path) -> Corpus:
    if settings.corpus:
        raise UserError(
            "the demo makes its own corpus; start a recipe for yours with `voxage new NAME`, or "
            "remove the settings importer and synthetic"
        )
    folder = own_folder / "synthetic"
    if not (folder / "README").exists():
        _generate(folder)
        write_text(folder / "README", "Synthetic voices made by voxage's demo. Not people.\n")
    return read_corpus(folder, {"train": folder}, settings.traits)


def _generate(folder: Path) -> None:
    people = [(age, gender) for age in AGES for gender in "fm"] * VOICES_PER_AGE_AND_GENDER
    rng = np.random.default_rng(0)
    progress = Progress("synthetic voices", len(people))
    (folder / "wav").mkdir(parents=True, exist_ok=True)
    speakers, ages, genders = {}, {}, {}
    for index, (age, gender) in enumerate(people):
        voice, speaker = Voice.of(age, gender, rng), f"synth{index:03}"
        for number in range(UTTERANCES_PER_VOICE):
            utt = f"{speaker}-{number:02}"
            soundfile.write(folder / "wav" / f"{utt}.wav", voice.utterance(rng), RATE)
            speakers[utt], ages[utt], genders[utt] = speaker, float(age), gender
        progress.advance()
    recordings = {utt: f"wav/{utt}.wav" for utt in speakers}
    write_data_dir(folder, DataDir(speakers, recordings, {}, {"gender": genders, "age": ages}))
