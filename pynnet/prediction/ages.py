"""How sure an age is: one distribution per answer, which gives its interval and P(at least N).

It is a heavy-tailed bell around the estimate, over the logarithm of age, with its mass moved so
that it holds the row's own probabilities of each age group and of being a minor.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from pydantic import Field

from pyfeat.corpus.traits import AGE, MAX_AGE, Trait
from pyfeat.errors import WrongCall
from pyfeat.pieces import slices
from pyfeat.schema import Schema
from pynnet.systems.contract import Estimates

COVERAGE = 0.9
STEP = 0.25
EDGES = np.arange(0, MAX_AGE + STEP, STEP)
SHIFT = 2  # years, lest errors at the youngest ages count as enormous
TAILS = np.arange(0.005, 0.2, 0.005)
NEAR_YEARS, MIN_SPEAKERS_NEAR = 3, 5
BLOCK = 1024


class Spread(Schema):
    scale: float = Field(gt=0)  # of the bell
    tail: float = Field(ge=0, lt=0.5)  # the share on either side that the interval leaves out


class AgeModel:
    def __init__(self, traits: Iterable[Trait], seen: Sequence[float], spread: Spread) -> None:
        self._spread, self._youngest, self._oldest = spread, seen[0], seen[-1]
        derived = (trait for trait in traits if trait.source == AGE)
        self._derived = sorted(derived, key=lambda trait: -len(trait.classes))  # coarsest last
        # Of completed years, an estimate of 17.5 or more rounds to 18.
        self._offset = 0.5 * all(age % 1 == 0 for age in seen)

    def intervals(self, estimates: Estimates) -> np.ndarray:
        """Low and high per row. A side that reaches the ages seen is open, and so NaN."""
        ages, tail = estimates[AGE], self._spread.tail
        ends = np.vstack([_quantiles(below, tail) for below in self._cumulative(estimates)])
        low, high = (ends - self._offset).T
        return self.opened(np.minimum(low, ages), np.maximum(high, ages))

    def opened(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        ends = np.column_stack([np.floor(10 * low + 1e-6), np.ceil(10 * high - 1e-6)]) / 10
        ends[ends[:, 0] <= self._youngest, 0] = ends[ends[:, 1] >= self._oldest, 1] = np.nan
        return np.asarray(ends)

    def at_least(self, years: float, estimates: Estimates) -> np.ndarray:
        rows = (row for below in self._cumulative(estimates) for row in below)
        return np.array([1 - np.interp(years, EDGES, row) for row in rows]).clip(0, 1)

    def _cumulative(self, estimates: Estimates) -> Iterable[np.ndarray]:
        """Blocks of rows: the chance of being younger than each of EDGES."""
        middles = EDGES[:-1] + STEP / 2
        for block in slices(len(estimates[AGE]), BLOCK):
            centres = estimates[AGE][block, None] + self._offset
            distances = np.log((middles + SHIFT) / (centres + SHIFT)) / self._spread.scale
            mass = 1 / np.square(1 + np.square(distances) / 3) / (middles + SHIFT)  # Student's t
            mass /= mass.sum(axis=1, keepdims=True)
            for trait in self._derived:
                inside = np.array(
                    [(a <= middles) & (middles < b + 1) for a, b in trait.spans], float
                )
                held = mass @ inside.T
                wanted = estimates[trait.name][block] * held.sum(axis=1, keepdims=True)
                mass *= (wanted / held.clip(1e-300)) @ inside + (1 - inside.sum(axis=0))
            yield np.cumulative_sum(mass, axis=1, include_initial=True)


def _quantiles(below: np.ndarray, tail: float) -> np.ndarray:
    ends = []
    for share in (tail, 1 - tail):
        cells, rows = (
            ((below < share).sum(axis=1) - 1).clip(0, len(EDGES) - 2),
            np.arange(len(below)),
        )
        start, end = below[rows, cells], below[rows, cells + 1]
        ends.append(EDGES[cells] + STEP * ((share - start) / (end - start).clip(1e-12)).clip(0, 1))
    return np.column_stack(ends)


def covers(intervals: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Whether each interval holds the label, or some of its band."""
    (low, high), (first, last) = intervals.T, bounds.T
    return np.asarray(~(low > last) & ~(high < first))


def fit_spread(
    traits: Sequence[Trait], seen: Sequence[float], on_dev: Estimates, bounds: np.ndarray
) -> Spread:
    """From answers for labelled speakers that nothing was fitted on.

    A band hides most of an error, so exact ages decide wherever there are some.
    """
    exact = bounds[:, 0] == bounds[:, 1]
    used = exact if exact.any() else ~exact
    on_dev, bounds = {name: rows[used] for name, rows in on_dev.items()}, bounds[used]
    misses = abs(np.log((bounds.mean(axis=1) + SHIFT) / (on_dev[AGE] + SHIFT)))
    scale = round(max(float(np.median(misses)) / 0.765, 0.02), 4)  # 0.765 is t's upper quartile
    for tail in TAILS[::-1].round(3).tolist():
        spread = Spread(scale=scale, tail=tail)
        if covers(AgeModel(traits, seen, spread).intervals(on_dev), bounds).mean() >= COVERAGE:
            break
    return spread


def speakers_by_year(speakers: Sequence[str], bounds: np.ndarray) -> list[float]:
    """How many were heard at each completed year. A band's speaker is shared among its years."""
    counts, rows = np.zeros(MAX_AGE), np.floor(bounds).tolist()
    for _, low, high in {(k, a, b) for k, (a, b) in zip(speakers, rows, strict=True) if a >= 0}:
        counts[int(low) : int(high) + 1] += 1 / (high - low + 1)
    return list(np.trim_zeros(counts.round(2), "b").tolist())


def require_heard_around(years: float, by_year: Sequence[float]) -> None:
    def sides(age: float) -> list[float]:
        starts = np.arange(len(by_year)) - age
        near = (starts >= -NEAR_YEARS) & (starts < 0), (starts >= 0) & (starts < NEAR_YEARS)
        return [float(np.array(by_year) @ side) for side in near]

    if min(found := sides(years)) < MIN_SPEAKERS_NEAR:
        allowed = [str(age) for age in range(MAX_AGE) if min(sides(age)) >= MIN_SPEAKERS_NEAR]
        raise WrongCall(
            f"over {years:g} is refused: the model learned from {found[0]:.0f} speakers in the "
            f"{NEAR_YEARS} years below it and {found[1]:.0f} in the {NEAR_YEARS} from it on, and "
            f"needs {MIN_SPEAKERS_NEAR} on each side. It answers for {' '.join(allowed) or 'none'}"
        )
