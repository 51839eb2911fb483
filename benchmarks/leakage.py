"""What a split by utterance adds to a system's scores, over a split by speaker.

Usage: leakage.py WORK SYSTEM..., of systems whose streams the work folder has. Both splits have
five folds over its train and dev speakers; nothing is tuned, and test is not read.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from pyfeat.corpus.traits import AGE, Trait, merged_labels
from pynnet.recipe.work import POOLED, Work
from pynnet.scoring.bootstrap import Bootstrap
from pynnet.scoring.metrics import metric_of, metrics
from pynnet.scoring.summary import interval_text, score_text
from pynnet.systems.arrays import speaker_folds
from pynnet.systems.contract import Estimates, Examples, Fitting
from pynnet.systems.specs import SystemSpec
from pynnet.systems.system import System
from pynnet.text_tables import markdown

FOLDS = 5


def everyone(work: Work, spec: SystemSpec) -> Examples:
    parts = [work.examples(name) for name in POOLED]
    return Examples(
        [utt for part in parts for utt in part.utts],
        {name: dict(work.stream(name, *POOLED)) for name in spec.training_streams},
        {utt: name for part in parts for utt, name in part.speakers.items()},
        merged_labels(part.labels for part in parts),
    )


def out_of_fold(work: Work, spec: SystemSpec, examples: Examples, folds: np.ndarray) -> Estimates:
    parts = []
    for fold in range(FOLDS):
        with tempfile.TemporaryDirectory() as scratch:
            train, nobody = examples.where(folds != fold), replace(examples, utts=[])
            system = System.fit(spec, Fitting(work.traits, train, nobody, Path(scratch)))
        parts.append(system.predict(examples.where(folds == fold)))
    order = np.argsort(np.argsort(folds, kind="stable"))
    return {t.name: np.concatenate([p[t.name] for p in parts])[order] for t in system.traits}


def main() -> None:
    work, rows = (
        Work(Path(sys.argv[1])),
        [["system", "trait", "by utterance", "by speaker", "difference"]],
    )
    for name in sys.argv[2:]:
        spec = work.settings.system[name]
        examples = everyone(work, spec)
        speakers = examples.speaker_column()
        by_utterance = np.random.default_rng(0).permutation(len(speakers)) % FOLDS
        by_speaker = speaker_folds(speakers, examples.truth(Trait(name=AGE)), FOLDS)
        both = [out_of_fold(work, spec, examples, folds) for folds in (by_utterance, by_speaker)]
        for trait in (work.traits[key] for key in both[0]):
            key, known = metric_of(trait), ~np.isnan(examples.truth(trait))
            found = [
                metrics(trait, each[known], examples.truth_near(trait, each)[known])[key]
                for each in (estimates[trait.name] for estimates in both)
            ]
            gain = interval_text(key, Bootstrap(speakers[known]).difference(*found), signed=True)
            rows.append(
                [name, f"{trait.name} {key}", *(score_text(key, m.value()) for m in found), gain]
            )
    print(markdown(rows))


if __name__ == "__main__":
    main()
