"""The rows of results.tsv for one system on one set."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace

import numpy as np

from pyfeat.corpus.traits import Labels, Trait, subsets
from pynnet.scoring.bootstrap import Bootstrap
from pynnet.scoring.metrics import metrics, restricted
from pynnet.systems.answers import Answers
from pynnet.systems.arrays import pooled
from pynnet.systems.contract import Examples

COLUMNS = ("system", "set", "subset", "trait", "metric", "value", "low", "high")
DECIMALS = 4


def score_rows(
    answers: Answers, labels: Labels, traits: Mapping[str, Trait], units: Mapping[str, str] = {}
) -> Iterator[dict[str, object]]:
    utts = list(answers.speakers)
    examples = Examples(utts, {}, answers.speakers, labels, units=units)
    speakers, resampled = examples.speaker_column(), examples.unit_column()
    parts = {"all": set(utts), **subsets(labels)}
    members = {part: np.array([utt in inside for utt in utts]) for part, inside in parts.items()}
    for name, estimates in answers.estimates.items():
        trait = traits[name]
        truth = examples.truth(trait)
        known = ~np.isnan(truth)
        if not known.any():
            continue
        found = metrics(trait, estimates[known], examples.truth_near(trait, estimates)[known])
        scored = {
            part: (restricted(found, inside[known]), resampled[known & inside])
            for part, inside in members.items()
            if (known & inside).any()
        }
        means, firsts = _by_speaker(estimates[known], truth[known], speakers[known])
        people = replace(examples, utts=np.array(utts)[known][firsts].tolist())
        pooled_metrics = metrics(trait, means, people.truth_near(trait, means))
        scored["by_speaker"] = pooled_metrics, resampled[known][firsts]
        for part, (part_metrics, part_speakers) in scored.items():
            bootstrap = Bootstrap(part_speakers)
            for key, metric in part_metrics.items():
                figures = {
                    k: round(v, DECIMALS) for k, v in asdict(bootstrap.interval(metric)).items()
                }
                yield {"subset": part, "trait": name, "metric": key, **figures}


def _by_speaker(
    estimates: np.ndarray, truth: np.ndarray, speakers: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each speaker's mean answer and first row; one recorded at several ages counts at each."""
    keys = np.column_stack([np.unique(speakers, return_inverse=True)[1], truth])
    _, firsts, groups = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    return pooled(estimates, groups), firsts
