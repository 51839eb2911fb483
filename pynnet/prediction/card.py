"""A model's card: what it learned from, how it does on test speakers, and its limits."""

from itertools import groupby

import numpy as np

from pyfeat.corpus.sets import describe_sets
from pyfeat.corpus.traits import AGE, AGE_GROUP, GENDER
from pyfeat.tsv import read_tsv
from pynnet.prediction.manifest import Manifest
from pynnet.prediction.rows import coverage_text
from pynnet.recipe.choices import Choices
from pynnet.recipe.work import Work
from pynnet.scoring.metrics import metric_of, metrics
from pynnet.scoring.summary import LEGEND, SHOWN_METRICS, SYNTHETIC, score_table, score_text
from pynnet.systems.specs import BEST
from pynnet.text_tables import markdown

LIMITS = (
    "Its answers are estimates from the sound of a voice, and no proof of anyone's age, gender or "
    "identity. It knows only the ages, languages and microphones of its training corpus; on others "
    "it can be wrong and still sure of itself."
)


def model_card(work: Work, manifest: Manifest) -> str:
    rows = [row for row in read_tsv(work.results_file) if row["system"] == BEST]
    rows = [row | {"system": row["subset"], "subset": ""} for row in rows]
    (_, *header), *body = score_table(rows, "test", "", (*SHOWN_METRICS, "ece"))
    test = work.examples("test")
    paragraphs = [
        f"# voxage model {manifest.name}",
        "    voxage predict --model THIS_FOLDER FILE...",
        LIMITS,
        SYNTHETIC * manifest.synthetic,
        work.settings.card or "",
        "## Training",
        f"Made by `{Choices.read(work.root).command()}`.",
        f"{describe_sets(work.sets)} {_ages_heard(manifest)}",
        "## On test speakers",
        f"{LEGEND} ECE is the expected calibration error, in percent.",
        markdown([["subset", *header], *body]),
        coverage_text(manifest, work.answers(BEST, "test").rows_of(test.utts), test),
        _by_age_and_gender(work),
    ]
    return "\n\n".join(filter(None, map(str.rstrip, paragraphs))) + "\n"


def _ages_heard(manifest: Manifest) -> str:
    runs = groupby(enumerate(manifest.speakers_by_year), lambda item: item[1] > 0)
    spans = [[year for year, _ in run] for is_heard, run in runs if is_heard]
    texts = (f"{span[0]} to {span[-1]}" if span[1:] else str(span[0]) for span in spans)
    return f"Ages heard in training: {', '.join(texts)}." if spans else ""


def _by_age_and_gender(work: Work) -> str:
    test, answers = work.examples("test", all_utts=True), work.answers(BEST, "test")
    if not {AGE, GENDER} <= work.traits.keys():
        return ""
    traits = [work.traits[name] for name in answers.estimates]
    keys = [metric_of(trait) for trait in traits]
    table = [["true age", "true gender", "speakers"]]
    table[0] += [f"{trait.name} {key}" for trait, key in zip(traits, keys, strict=True)]
    for group in work.traits[AGE_GROUP].classes:
        for gender in work.traits[GENDER].classes:
            if not (part := test.labelled_as({AGE_GROUP: group, GENDER: gender})).utts:
                continue
            table.append([group, gender, str(len(set(part.speaker_column())))])
            for trait, key, rows in zip(
                traits, keys, answers.rows_of(part.utts).values(), strict=True
            ):
                known = ~np.isnan(truth := part.truth_near(trait, rows))
                found = metrics(trait, rows[known], truth[known])[key] if known.any() else None
                table[-1].append(score_text(key, found.value()) if found else "")
    return markdown(table)
