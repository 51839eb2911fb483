"""Traits: how labels are spelled, and what follows from an age.

Training and scoring see only classes and numbers.
"""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Self

from pyfeat.schema import Schema

type Label = str | float
type Labels = Mapping[str, Mapping[str, Label]]  # by trait, then by utterance

GENDER, AGE, AGE_GROUP, MINOR = "gender", "age", "age_group", "minor"
TRANSCRIPT = "transcript"  # no trait, but read as one, from Kaldi's table `text`
ADULT_AGE = 18
MAX_AGE = 120

_NO_LABEL = re.compile(
    r"[-?./\u2013\u2014 ]*|n[./]?a\.?|nan|none|null|unknown|missing|undefined|unspecified"
    r"|not (given|known|stated|specified|available|recorded)|prefer not to (say|answer)"
    r"|#(n/a|value!|ref!|div/0!|name\?|num!|null!)"  # a spreadsheet's errors
)
_YEARS, _MONTHS = r"(?:y|yrs?|years?)", r"(?:m|mos?|months?)"
_YEARS_AND_MONTHS = re.compile(  # 7;6, with days as in 7;06.15, 7:6 or 7y 6m
    rf"(\d{{1,3}}) ?(?:[;:]|{_YEARS},?) ?(\d\d?)(?:[.;]\d*| ?{_MONTHS})?"
)
_GENDERS: dict[str, str | None] = {
    **dict.fromkeys(["f", "female", "g", "girl", "woman", "female_feminine"], "f"),
    **dict.fromkeys(["m", "male", "b", "boy", "man", "male_masculine"], "m"),
    **dict.fromkeys(["other", "non-binary", "nonbinary"]),
}


class Band(float):
    """An age known only to lie from `low` to `high` completed years. As a number, its middle."""

    low: int
    high: int

    def __new__(cls, low: int, high: int) -> Self:
        band = super().__new__(cls, (low + high) / 2)
        band.low, band.high = low, high
        return band

    def __repr__(self) -> str:
        return f"{self.low}to{self.high}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Band) and bounds_of(self) == bounds_of(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(bounds_of(self))


def bounds_of(label: Label) -> tuple[float, float]:
    return (label.low, label.high) if isinstance(label, Band) else (float(label), float(label))


def label_text(label: Label) -> str:
    return label if isinstance(label, str) else repr(label).removesuffix(".0")


class Trait(Schema):
    """A number if it has no classes. A derived trait cuts its `source` into spans of years."""

    name: str
    classes: tuple[str, ...] = ()
    source: str | None = None
    spans: tuple[tuple[int, int], ...] = ()  # per class: first and last completed year
    whole_years: bool = True  # whether the source is labelled in completed years

    def class_of_label(self, label: Label) -> str | None:
        low, high = map(math.floor, bounds_of(label))
        inside = (first <= low and high <= last for first, last in self.spans)
        return next((name for name, hit in zip(self.classes, inside, strict=True) if hit), None)

    def class_of_estimate(self, years: float) -> int:
        """The index of the nearest class. An estimate of completed years is rounded first."""
        year = round(years) if self.whole_years else math.floor(years)
        distances = [max(first - year, year - last, 0) for first, last in self.spans]
        return distances.index(min(distances))


def is_no_label(text: str) -> bool:
    return bool(_NO_LABEL.fullmatch(text.lower()))


def label_parser(trait: str) -> Callable[[str], Label | None]:
    parse = {GENDER: _gender, AGE: _age}.get(trait, str)
    return lambda text: None if is_no_label(text) else parse(text.lower())


def _gender(text: str) -> str | None:
    if text not in _GENDERS:
        raise ValueError("a gender is m or f, or empty if unknown")
    return _GENDERS[text]


def _age(text: str) -> float:
    band = re.fullmatch(r"(\d{1,3})\s*(?:to|-|\u2013)\s*(\d{1,3})", text)
    if band and int(band[1]) < int(band[2]) < MAX_AGE:
        return Band(int(band[1]), int(band[2]))
    if both := _YEARS_AND_MONTHS.fullmatch(text):
        return years_and_months(int(both[1]), int(both[2]))
    number = re.fullmatch(rf"(\d+(?:[.,]\d*)?) ?(?:;|{_YEARS}(?: old)?|({_MONTHS}))?", text)
    age = float(number[1].replace(",", ".")) if number else 0
    return _possible(round(age / 12, 4) if number and number[2] else age)


def years_and_months(years: int, months: int) -> float:
    if months > 11:
        raise ValueError("the months of an age are from 0 to 11")
    return _possible(round(years + months / 12, 4))


def _possible(age: float) -> float:
    if not 0 < age < MAX_AGE:
        raise ValueError(
            f"an age is above 0 and below {MAX_AGE}, written as 7, 7.5, 7;6 or 20to29, "
            "or empty if unknown"
        )
    return age


def parse_groups(groups: Sequence[str]) -> dict[str, tuple[int, int]]:
    """Name and span of each age group, youngest first, from `9to12`, `9-12`, `18plus` or `18+`."""
    spans = []
    for group in groups:
        match = re.fullmatch(r"(\d+)\s*(?:(?:to|-|\u2013)\s*(\d+)|plus|\+)", group.lower())
        if not match or int(match[1]) > int(match[2] or MAX_AGE):
            raise ValueError(f"{group!r} is no age group; write it like 9to12 or 18plus")
        spans.append((int(match[1]), int(match[2] or MAX_AGE)))
    spans.sort()
    if any(older[0] <= younger[1] for younger, older in pairwise(spans)):
        raise ValueError("age groups must not overlap")
    return {f"{a}plus" if b == MAX_AGE else f"{a}to{b}": (a, b) for a, b in spans}


def merged_labels(parts: Iterable[Labels]) -> Labels:
    merged: dict[str, dict[str, Label]] = {}
    for part in parts:
        for trait, labels in part.items():
            merged.setdefault(trait, {}).update(labels)
    return merged


def describe_traits(labels: Labels, age_groups: Sequence[str]) -> dict[str, Trait]:
    """The traits that have labels, and those derived from them."""
    traits = {}
    for name, values in labels.items():
        if not values:
            continue
        if name != AGE:
            traits[name] = Trait(name=name, classes=tuple(sorted(map(str, set(values.values())))))
            continue
        traits[AGE] = Trait(name=AGE)
        minor = {"yes": (0, ADULT_AGE - 1), "no": (ADULT_AGE, MAX_AGE)}
        for derived, spans in ((AGE_GROUP, parse_groups(age_groups)), (MINOR, minor)):
            traits[derived] = Trait(
                name=derived,
                classes=tuple(spans),
                source=AGE,
                spans=tuple(spans.values()),
                whole_years=all(bounds_of(age)[0] % 1 == 0 for age in values.values()),
            )
        sides = {traits[MINOR].class_of_label(age) for age in set(values.values())}
        if None in sides and len(sides) < 3:  # its only minors may be in a band that spans 18
            del traits[MINOR]
    return traits


def with_derived(labels: Labels, traits: Mapping[str, Trait]) -> Labels:
    """Labels for every trait. An age in no group has no `age_group`."""
    complete: dict[str, Mapping[str, Label]] = {}
    for name, trait in traits.items():
        values = labels.get(trait.source or name, {})
        if trait.source:
            classes = {value: trait.class_of_label(value) for value in set(values.values())}
            values = {utt: found for utt, value in values.items() if (found := classes[value])}
        complete[name] = values
    return complete


def subsets(labels: Labels) -> dict[str, set[str]]:
    """The utterances of each part of a set that is scored by itself."""
    parts = {
        "minors": (MINOR, "yes"),
        "adults": (MINOR, "no"),
        "m": (GENDER, "m"),
        "f": (GENDER, "f"),
    }
    return {
        part: {utt for utt, label in labels.get(trait, {}).items() if label == wanted}
        for part, (trait, wanted) in parts.items()
    }
