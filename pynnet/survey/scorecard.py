"""What a listener sees at the end: their guesses beside the truth and the model's."""

import math
import sqlite3
from collections.abc import Sequence
from statistics import mean
from typing import NamedTuple

from pyfeat.corpus.traits import AGE, bounds_of, label_parser


class Score(NamedTuple):
    genders_right: int | None
    age_error: float | None


def completed_years(age: str) -> tuple[int, int]:
    """As listeners are asked for them: the first and the last, which differ for a band."""
    low, high = bounds_of(label_parser(AGE)(age) or 0.0)
    return math.floor(low), math.floor(high)


def model_years(deal: sqlite3.Row, whole_years: bool) -> int | None:
    """Within the ages that the listener could give. `whole_years` is as the corpus's labels are."""
    if deal["model_age"] is None or deal["guess_age"] is None:
        return None
    years = round(deal["model_age"]) if whole_years else math.floor(deal["model_age"])
    return int(min(max(years, deal["youngest"]), deal["oldest"]))


def scores(deals: Sequence[sqlite3.Row], whole_years: bool) -> tuple[Score, Score]:
    """The listener's and the model's."""
    own = _score(deals, [d["guess_gender"] for d in deals], [d["guess_age"] for d in deals])
    years = [model_years(deal, whole_years) for deal in deals]
    return own, _score(deals, [deal["model_gender"] for deal in deals], years)


def _score(
    deals: Sequence[sqlite3.Row], genders: Sequence[str | None], ages: Sequence[int | None]
) -> Score:
    right = [given == deal["gender"] for deal, given in zip(deals, genders, strict=True) if given]
    spans = (
        (completed_years(d["age"]), k) for d, k in zip(deals, ages, strict=True) if k is not None
    )
    errors = [max(low - given, given - high, 0) for (low, high), given in spans]
    return Score(sum(right) if right else None, mean(errors) if errors else None)
