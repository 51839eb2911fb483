"""The report's sections on the corpus: its make-up, and its speakers' pitch."""

import numpy as np

from pyfeat.corpus import overview
from pyfeat.corpus.datadir import joined
from pyfeat.corpus.sets import SETS
from pyfeat.corpus.tables import read_table
from pyfeat.frontend.streams import OK
from pynnet.recipe.work import Work
from pynnet.report.blocks import Chart, Section, Table
from pynnet.report.evidence import ages, by_gender, means_by, visits
from pynnet.systems.contract import Examples


def pitch(work: Work) -> Section:
    everyone, found = _everyone(work), read_table(work.pitch_file, float)
    hertz, years = np.array([found.get(utt, np.nan) for utt in everyone.utts]), ages(everyone)
    chart, keys = Chart("pitch", "Pitch by age", "age", "pitch, Hz"), visits(everyone)
    for gender, colour, inside in by_gender(everyone, ~np.isnan(hertz + years)):
        x, y = means_by(keys[inside], years[inside], hertz[inside])
        chart.axes.scatter(x, y, 10, colour, alpha=0.45, linewidths=0)
        chart.axes.plot(*means_by(np.floor(x), x, y), color=colour, label=gender)
    if found:
        chart.add_legend()
    note = (
        "Each dot is a speaker, measured on a few utterances, and the lines join each year's mean. "
        "Where the genders' lines lie together, pitch cannot tell them apart."
    )
    return Section("Pitch by age and gender", note, [chart] if found else [])


def make_up(work: Work) -> Section:
    note = f"No speaker is in two sets. {_use_of_sets(work)}"
    table = Table("corpus", "Sets", overview.side_by_side({k: _facts(work, k) for k in SETS}))
    return Section("The corpus", note, speakers_by_age(_everyone(work)), [table])


def _use_of_sets(work: Work) -> str:
    if folds := work.settings.folds:
        return f"Dev scores come from {folds} folds of train and dev; the final models learn both."
    return "Models learn from train, and every choice is made on dev."


def _facts(work: Work, name: str) -> dict[str, str]:
    data = work.sets[name]
    statuses = read_table(work.features(name) / "utt2status", str).values()
    frames = sum(read_table(work.features(name) / "utt2speech_frames", int).values())
    return {
        **overview.sizes(data),
        "unreadable or without speech": str(sum(status != OK for status in statuses)),
        "hours of speech": f"{frames * work.settings.frontend.shift_ms / 3.6e6:.2f}",
        **overview.make_up(data, work.traits),
    }


def speakers_by_age(everyone: Examples) -> list[Chart]:
    keys = visits(everyone)
    parts = list(by_gender(everyone, known := ~np.isnan(keys[:, 1])))
    if not parts:
        return []
    chart = Chart("speakers_by_age", "Speakers by age", "age", "speakers")
    edges = np.arange(keys[known, 1].min(), keys[known, 1].max() + 2) - 0.5
    below = np.zeros(len(edges) - 1)
    for gender, colour, inside in parts:
        above = below + np.histogram(np.unique(keys[inside], axis=0)[:, 1], edges)[0]
        chart.axes.stairs(above, edges, baseline=below, fill=True, color=colour, label=gender)
        below = above
    chart.add_legend()
    return [chart]


def _everyone(work: Work) -> Examples:
    data = joined(list(work.sets.values()))
    return Examples(list(data.speakers), {}, data.speakers, data.labels)
