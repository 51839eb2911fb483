"""Puts the report together: the answer first, then its sections."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from pyfeat.corpus.sets import describe_sets
from pyfeat.files import write_text
from pynnet import __version__
from pynnet.recipe.choices import Choices
from pynnet.recipe.work import Work
from pynnet.report import breakdowns, corpus, mistakes, scores, training
from pynnet.report.blocks import Section, Table
from pynnet.report.evidence import Evidence
from pynnet.scoring.comparison import comparison_header
from pynnet.scoring.summary import SYNTHETIC, interval_text, score_text


class Heading(NamedTuple):
    title: str
    command: str
    sets: str
    warning: str
    claim: str  # what the first section compares
    method: str
    winners: Mapping[str, str]


def write_run_report(work: Work, evidence: Evidence, survey: Section | None, folder: Path) -> None:
    choices = Choices.read(work.root)
    heading = Heading(
        choices.title,
        choices.command(),
        describe_sets(work.sets),
        SYNTHETIC * work.settings.synthetic,
        "The best system against the baseline",
        "On test speakers, whom no model has heard. Each trait's best system was chosen on dev.",
        work.winners(),
    )
    sections = [
        scores.all_systems(work),
        scores.seeds(work),
        *filter(None, [survey]),
        *on_mistakes(evidence),
        training.learning_curves(work),
        corpus.pitch(work),
        corpus.make_up(work),
        mistakes.worst_speakers(evidence),
        training.times(work),
    ]
    write_report(folder, heading, evidence, sections)


def on_mistakes(evidence: Evidence) -> list[Section]:
    return [
        mistakes.confusions(evidence),
        breakdowns.by_age_and_gender(evidence),
        *breakdowns.by_columns(evidence),
        mistakes.predicted_ages(evidence),
    ]


def write_report(exp: Path, heading: Heading, evidence: Evidence, sections: list[Section]) -> None:
    comparisons, folder = list(evidence.pair.compare()), exp / "report"
    rows = [comparison_header(*evidence.estimates), *(each.cells() for each in comparisons)]
    answer = Table("answer", "As a table, with unweighted average recall", rows, folded=True)
    sections = [section for section in sections if section.charts or section.tables]
    answer.save(folder)
    for section in sections:
        for chart in section.charts:
            chart.save(folder)
        for table in section.tables:
            table.save(folder)
    templates = Environment(
        loader=PackageLoader("pynnet.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    html = templates.get_template("page.html").render(
        **heading._asdict(),
        version=__version__,
        rival=list(evidence.estimates)[-1],
        comparisons=[each for each in comparisons if each.metric != "uar"],
        answer=answer,
        sections=sections,
        score_text=score_text,
        interval_text=interval_text,
    )
    write_text(exp / "report.html", html)
