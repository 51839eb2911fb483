"""The report's sections that compare `best` with the baseline on parts of the test set."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise

import numpy as np

from pyfeat.corpus.traits import AGE, AGE_GROUP, Label
from pynnet.report.blocks import Section, Table
from pynnet.report.evidence import Evidence, by_gender, label_column
from pynnet.report.mistakes import errors_by_age
from pynnet.scoring.comparison import comparison_header

MAX_VALUES = 50
MAX_NUMBERS, BINS = 15, 5  # a column with more distinct numbers is cut into bins
NO_VALUE, OTHERS = "(none)", "(all others)"


def by_age_and_gender(evidence: Evidence) -> Section:
    test, group = evidence.test, evidence.described.get(AGE_GROUP)
    groups = label_column(test, AGE_GROUP)
    parts = [
        (f"{name} {gender}".strip(), inside)
        for name in (group.classes if group else [""])
        for gender, _, inside in by_gender(test, groups == name)
    ]
    note = "On test. A year of age may hold only a speaker or two; the tables give intervals."
    tables = _tables(evidence, "age_and_gender", "speakers", parts, folded=True)
    return Section("By age and gender", note, errors_by_age(evidence), tables)


def by_columns(evidence: Evidence) -> Iterator[Section]:
    for name, labels in evidence.columns.items():
        is_text = name == "speaker" or (name in evidence.described and name != AGE)
        parts = list(_parts(labels, evidence.test.utts, is_text))
        tables = _tables(evidence, f"column_{name}", name, parts, folded=False)
        yield Section(f"By {name}", "On test, with 95% intervals over speakers.", tables=tables)


def _tables(
    evidence: Evidence, name: str, heading: str, parts: list[tuple[str, np.ndarray]], folded: bool
) -> list[Table]:
    """One per trait. UAR is left out, as a part often holds one class only."""
    header = [heading, *comparison_header(*evidence.estimates)[1:]]
    rows: dict[tuple[str, str], list[list[str]]] = {}
    for label, inside in parts:
        for each in evidence.pair.compare(inside):
            if each.metric != "uar":
                rows.setdefault((each.trait, each.metric), []).append([label, *each.cells()[1:]])
    return [
        Table(f"by_{name}_{trait}", f"{trait} {metric}", [header, *found], folded=folded)
        for (trait, metric), found in rows.items()
    ]


def _parts(
    labels: Mapping[str, Label], utts: Iterable[str], is_text: bool = False
) -> Iterator[tuple[str, np.ndarray]]:
    texts = np.array([str(labels.get(utt, "")) for utt in utts], object)
    given = texts != ""
    numbers = np.array([_number(text) for text in texts])
    if is_text or not np.isfinite(numbers[given]).all():
        yield from _by_text(texts, given)
    elif len(values := np.unique(numbers[given])) <= MAX_NUMBERS:
        yield from ((f"{value:.12g}", numbers == value) for value in values)
    else:
        starts = np.unique(np.quantile(numbers[given], np.arange(BINS) / BINS, method="higher"))
        for low, high in pairwise([*starts, np.inf]):
            inside = (numbers >= low) & (numbers < high)
            yield f"{low:.12g} to {numbers[inside].max():.12g}", inside
    yield NO_VALUE, ~given


def _by_text(texts: np.ndarray, given: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    rest = given.copy()
    for text in sorted(dict(Counter(texts[given]).most_common(MAX_VALUES))):
        rest &= ~(inside := texts == text)
        yield text, inside
    yield OTHERS, rest


def _number(text: str) -> float:
    """Text with a leading zero, such as 0417, is an id."""
    try:
        return np.nan if text[1:2].isdigit() and text[0] == "0" else float(text.replace(",", "."))
    except ValueError:
        return np.nan
