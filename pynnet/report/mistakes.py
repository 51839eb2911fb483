"""The report's sections on where `best` and the baseline go wrong."""

import numpy as np

from pyfeat.corpus.traits import AGE, Trait, label_text
from pyfeat.errors import some
from pynnet.report.blocks import Chart, Section, Table, matrix_table
from pynnet.report.evidence import Evidence, ages, by_gender, means_by, visits
from pynnet.scoring.metrics import confusion, metric_of
from pynnet.scoring.summary import score_text
from pynnet.systems.contract import Examples
from pynnet.systems.specs import BEST

MAX_CLASSES = 100
WORST_SPEAKERS = 10


def confusions(evidence: Evidence) -> Section:
    tables = []
    for trait in (trait for trait in evidence.traits if 0 < len(trait.classes) <= MAX_CLASSES):
        for system in evidence.estimates:
            estimates = evidence.estimates[system][trait.name]
            counts = confusion(trait, estimates, evidence.test.truth(trait))
            columns = [*trait.classes, *["no answer"] * bool(counts[:, -1].any())]
            name, title = f"confusion_{trait.name}_{system}", f"{trait.name}: {system}"
            tables.append(
                matrix_table(name, title, trait.classes, columns, counts[:, : len(columns)])
            )
    note = "Test utterances by true class (rows) and answer (columns), shaded by share of the row."
    return Section("Confusion matrices", note, tables=tables)


def errors_by_age(evidence: Evidence) -> list[Chart]:
    years, charts = np.floor(ages(evidence.test)), []
    for trait in evidence.traits:
        errors = {system: evidence.errors(system, trait) for system in evidence.estimates}
        if not (known := ~np.isnan(years + errors[BEST])).any():
            continue
        unit = "accuracy, %" if trait.classes else "mean absolute error"
        chart = Chart(f"by_age_{trait.name}", f"{trait.name}, by true age", "true age", unit)
        for gender, colour, inside in by_gender(evidence.test, known):
            for system, error in errors.items():
                x, y = means_by(years[inside], years[inside], error[inside])
                chart.axes.plot(
                    x,
                    100 * (1 - y) if trait.classes else y,
                    "o-" if system == BEST else ":",
                    color=colour,
                    label=f"{gender}, {system}",
                    markersize=3,
                    linewidth=1.2,
                )
        chart.axes.set_ylim(*((-3, 103) if trait.classes else (0, None)))
        chart.add_legend()
        charts.append(chart)
    return charts


def predicted_ages(evidence: Evidence) -> Section:
    test, charts = evidence.test, []
    truth, keys = ages(test), visits(test)
    for system in evidence.estimates if any(t.name == AGE for t in evidence.traits) else []:
        answers = evidence.estimates[system][AGE]
        if not (known := ~np.isnan(truth + answers)).any():
            continue
        chart = Chart(f"predicted_age_{system}", system, "true age", "predicted age")
        for gender, colour, inside in by_gender(test, known):
            x, y = means_by(keys[inside], truth[inside], answers[inside])
            chart.axes.scatter(x, y, 14, colour, alpha=0.7, linewidths=0, label=gender)
        span = np.nanmin(truth), np.nanmax(truth)
        chart.axes.plot(span, span, color="black", linewidth=0.7, label="right")
        chart.add_legend()
        charts.append(chart)
    return Section(
        "Predicted against true age", "Each dot is a test speaker's mean answer.", charts
    )


def worst_speakers(evidence: Evidence) -> Section:
    test, traits = evidence.test, evidence.traits
    names, speaker_of, counts = np.unique(
        test.speaker_column(), return_inverse=True, return_counts=True
    )
    rates = np.full((len(names), len(traits)), np.nan)
    for column, trait in zip(rates.T, traits, strict=True):
        known = ~np.isnan(errors := evidence.errors(BEST, trait))
        (column[np.unique(speaker_of[known])],) = means_by(speaker_of[known], errors[known])
    of_classes = np.array([bool(trait.classes) for trait in traits], bool)
    wrong, missed = (np.nansum(rates[:, part], axis=1) for part in (of_classes, ~of_classes))
    labelled = [trait for trait in traits if not trait.source]
    scores = (f"{t.name} wrong, %" if t.classes else f"{t.name} mae" for t in traits)
    rows = [["speaker", *(trait.name for trait in labelled), "utterances", *scores]]
    for index in np.lexsort((-missed, -wrong))[:WORST_SPEAKERS]:
        own = test.where(speaker_of == index)
        cells = (
            "" if np.isnan(rate) else score_text(metric_of(trait), rate)
            for trait, rate in zip(traits, rates[index], strict=True)
        )
        labels = (_labels_text(own, trait) for trait in labelled)
        if wrong[index] or missed[index]:
            rows.append([str(names[index]), *labels, str(counts[index]), *cells])
    return Section(
        "Speakers most often wrong",
        "Listen to these: a wrong label or a second voice in the recordings shows here first.",
        tables=[Table("worst_speakers", f"{BEST}, on test", rows)] if rows[1:] else [],
    )


def _labels_text(examples: Examples, trait: Trait) -> str:
    labels = examples.labels[trait.name]
    found = {labels[utt] for utt in examples.utts if utt in labels}
    return some(map(label_text, found))
