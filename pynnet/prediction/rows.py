"""From a model's estimates to the rows that users see."""

import math
from collections.abc import Sequence

import numpy as np

from pyfeat.corpus.traits import AGE, AGE_GROUP, GENDER, MINOR, Trait
from pyfeat.errors import WrongCall
from pyfeat.frontend.streams import OK
from pynnet.prediction.ages import AgeModel, Spread, covers, require_heard_around
from pynnet.prediction.manifest import Manifest
from pynnet.prediction.model import Heard, stacked_estimates
from pynnet.systems.answers import answer
from pynnet.systems.contract import Estimates, Examples

type Row = dict[str, str | float | None]

_ANSWERS = (GENDER, "p_female", AGE, "age_low", "age_high", AGE_GROUP, "p_minor")
_PROBABILITIES = {GENDER: ("p_female", "f"), MINOR: ("p_minor", "yes")}
DECIMALS = 4


class RowMaker:
    def __init__(self, manifest: Manifest, over: Sequence[float] = ()) -> None:
        self._manifest, self._ages = manifest, None
        self._over = {f"p_over_{years:g}": years for years in over}
        if AGE in manifest.seen:
            spread = manifest.age_spread or Spread(scale=1, tail=0)
            self._ages = AgeModel(manifest.traits, manifest.seen[AGE], spread)
        if over and not manifest.age_spread:
            raise WrongCall(
                "this model cannot say who is over an age: it has not measured its errors of age. "
                "If its corpus has ages and a dev set, pack it again with --stage 7"
            )
        for years in over:
            require_heard_around(years, manifest.speakers_by_year)
        others = [trait.name for trait in manifest.traits if trait.name not in (*_ANSWERS, MINOR)]
        self.columns = ["status", "speech_seconds", *_ANSWERS, *self._over, *others]
        self.columns += ["model", "reason"]

    def rows(self, heard: Sequence[Heard]) -> list[Row]:
        estimates = stacked_estimates(heard)
        columns = self._answers(estimates) if estimates else {}
        answers = (
            dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
        )
        return [
            {**dict.fromkeys(self.columns), "status": each.status, "model": self._manifest.name}
            | (
                {"speech_seconds": each.speech_seconds, **next(answers)}
                if each.status == OK
                else {"reason": each.reason}
            )
            for each in heard
        ]

    def intervals(self, estimates: Estimates) -> np.ndarray | None:
        if self._ages and self._manifest.age_spread:
            return self._ages.intervals(estimates)
        if self._ages and (margins := self._manifest.margins.get(AGE)):
            return self._ages.opened(*(estimates[AGE] + margin for margin in margins))
        return None

    def _answers(self, estimates: Estimates) -> dict[str, Sequence[str | float | None]]:
        columns: dict[str, Sequence[str | float | None]] = {}
        for trait in self._manifest.traits:
            rows = estimates[trait.name]
            if trait.name != MINOR:
                columns[trait.name] = [answer(trait, row) for row in rows]
            if trait.name in _PROBABILITIES:
                column, name = _PROBABILITIES[trait.name]
                columns[column] = _numbers(rows[:, trait.classes.index(name)])
        if (intervals := self.intervals(estimates)) is not None:
            columns["age_low"], columns["age_high"] = map(_numbers, intervals.T)
        for column, years in self._over.items():
            assert self._ages
            columns[column] = _numbers(self._ages.at_least(years, estimates))
        return columns


def _numbers(values: np.ndarray) -> list[float | None]:
    return [None if math.isnan(value) else value for value in values.round(DECIMALS).tolist()]


def coverage_text(manifest: Manifest, estimates: Estimates, spoken: Examples) -> str:
    """How often the interval holds the true age, from estimates for the utterances of `spoken`."""
    bounds = spoken.bounds(Trait(name=AGE))
    if np.isnan(bounds).all() or (intervals := RowMaker(manifest).intervals(estimates)) is None:
        return ""
    held, widths = covers(intervals, bounds), bounds[:, 1] - bounds[:, 0]
    kinds = {"holds the true age": widths == 0, "meets the true band of ages": widths > 0}
    return " ".join(
        f"The 90% interval {what} for {held[part].mean():.1%} of {part.sum()} utterances."
        for what, part in kinds.items()
        if part.any()
    )
