"""Pitch, jitter, shimmer and formants beside Praat's, on children's speech: agreement and speed.

Usage: against_praat.py DATA_DIR [UTTERANCES], with spk2age in the Kaldi data directory. It needs
`pip install praat-parselmouth`, which is under the GPL. Both get the same excerpts, on one core.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import parselmouth
from parselmouth.praat import call
from threadpoolctl import threadpool_limits

from pyfeat.audio import read_clip
from pyfeat.corpus.datadir import read_corpus
from pyfeat.corpus.traits import ADULT_AGE, AGE
from pyfeat.frontend.excerpt import RATE, excerpt
from pyfeat.frontend.formants import ceiling_hz
from pyfeat.frontend.pitch import HIGHEST_HZ, LOWEST_HZ
from pyfeat.frontend.prosody import MEASURES, SHIFT, prosody
from pyfeat.frontend.settings import FrontEnd
from pyfeat.frontend.streams import OK, analyse
from pynnet.recipe.resolving import frontend_values
from pynnet.text_tables import markdown

COMPARED = ("pitch_50_hz", "f1_50_hz", "f2_50_hz", "f3_50_hz", "jitter", "shimmer")
PERIODS = 0, 0, 0.0001, 0.02, 1.3  # Praat's defaults: all of the sound, and which periods count


def ours(speech: np.ndarray) -> list[float]:
    found = dict(zip(MEASURES, prosody(speech).tolist(), strict=True))
    return [found[name] for name in COMPARED]


def praats(speech: np.ndarray) -> list[float]:
    """With our pitch range, frame step and formant ceiling; the rest are its defaults."""
    sound = parselmouth.Sound(speech.astype(float), RATE)
    pitch = sound.to_pitch_ac(SHIFT / RATE, LOWEST_HZ, pitch_ceiling=HIGHEST_HZ)
    hertz = pitch.selected_array["frequency"]
    if not hertz.any():
        return [np.nan] * len(COMPARED)
    middle, times = float(np.median(hertz[hertz > 0])), pitch.xs()[hertz > 0]
    tracks = sound.to_formant_burg(SHIFT / RATE, maximum_formant=ceiling_hz(middle))
    formants = [np.nanmedian([tracks.get_value_at_time(k, t) for t in times]) for k in (1, 2, 3)]
    pulses = call([sound, pitch], "To PointProcess (cc)")
    jitter = call(pulses, "Get jitter (local)", *PERIODS)
    return [
        middle,
        *map(float, formants),
        jitter,
        call([sound, pulses], "Get shimmer (local)", *PERIODS, 1.6),
    ]


def excerpts(folder: Path, count: int) -> list[np.ndarray]:
    data = read_corpus(folder, {"all": folder}, [AGE]).sets["all"]
    frontend, found = FrontEnd(**frontend_values("thesis")), []
    children = [utt for utt, age in data.labels[AGE].items() if float(age) < ADULT_AGE]
    for utt in children[:: max(1, len(children) // count)]:
        samples = read_clip(data.clip(utt), frontend.sample_rate, frontend.high_hz)
        if (analysis := analyse(samples, frontend)).status == OK:
            found.append(excerpt(samples, analysis.streams["vad"], frontend))
    return found


def timed(
    measure: Callable[[np.ndarray], list[float]], clips: list[np.ndarray]
) -> tuple[np.ndarray, float]:
    began = time.process_time()
    values = np.array(list(map(measure, clips)))
    return values.T, sum(map(len, clips)) / RATE / (time.process_time() - began)


def main() -> None:
    clips = excerpts(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 10**9)
    (first, our_speed), (second, their_speed) = timed(ours, clips), timed(praats, clips)
    rows = [["measure", "our median", "Praat's", "correlation", "median difference, %"]]
    for name, mine, theirs in zip(COMPARED, first, second, strict=True):
        both = np.isfinite(mine + theirs)
        mine, theirs = mine[both], theirs[both]
        gaps = abs(mine / theirs - 1)
        figures = f"{np.corrcoef(mine, theirs)[0, 1]:.2f}", f"{100 * np.median(gaps):.1f}"
        rows.append([name, f"{np.median(mine):.4g}", f"{np.median(theirs):.4g}", *figures])
    print(markdown(rows))
    print(
        f"{len(clips)} utterances; times real time: ours {our_speed:.0f}, Praat {their_speed:.0f}"
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
