"""Puts the report together: the answer first, then its sections."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from pyfeat.corpus.sets import describe_sets
from pyfeat.files import write_text
from pynnet import __version__
from pynnet.recipe.choices import Choices
from pynnet.report import breakdowns, corpus, mistakes, scores, training
from pynnet.report.blocks import Section, Table
from pynnet.report.evidence import COMPARED, Evidence
from pynnet.scoring.comparison import comparison_header
from pynnet.scoring.summary import SYNTHETIC, interval_text, score_text


def write_report(evidence: Evidence, page: Path, folder: Path) -> None:
    work, choices = evidence.work, Choices.read(evidence.work.root)
    comparisons = list(evidence.pair.compare())
    rows = [comparison_header(*COMPARED), *(each.cells() for each in comparisons)]
    answer = Table("answer", "As a table, with unweighted average recall", rows, folded=True)
    sections = [section for section in _sections(evidence) if section.charts or section.tables]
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
        title=choices.title,
        command=choices.command(),
        version=__version__,
        sets=describe_sets(work.sets),
        warning=SYNTHETIC * work.settings.synthetic,
        comparisons=[each for each in comparisons if each.metric != "uar"],
        winners=work.winners(),
        answer=answer,
        sections=sections,
        score_text=score_text,
        interval_text=interval_text,
    )
    write_text(page, html)


def _sections(evidence: Evidence) -> list[Section]:
    return [
        scores.all_systems(evidence),
        scores.seeds(evidence),
        mistakes.confusions(evidence),
        breakdowns.by_age_and_gender(evidence),
        *breakdowns.by_columns(evidence),
        mistakes.predicted_ages(evidence),
        training.learning_curves(evidence),
        corpus.pitch(evidence),
        corpus.make_up(evidence),
        mistakes.worst_speakers(evidence),
        training.times(evidence),
    ]
