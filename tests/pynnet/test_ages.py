import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyfeat.errors import UserError
from pynnet.fusion.best import fit_scale
from pynnet.fusion.stacking import stacked_weights
from pynnet.prediction import ages
from pynnet.systems import ordinal
from pynnet.systems.agreement import in_agreement
from pynnet.systems.softening import softmax
from tests.pynnet.toys import TRAITS, examples

SEEN = [6.0, 15.0, 19.0, 40.0]


@given(st.integers(0, 1000), st.floats(0.02, 0.5))
def test_one_row_never_contradicts_itself(seed, scale):
    rng = np.random.default_rng(seed)
    raw = {k: rng.dirichlet([0.3] * len(TRAITS[k].classes), 20) for k in ("age_group", "minor")}
    found = in_agreement(raw | {"age": rng.uniform(6, 40, 20)}, TRAITS.values())
    model = ages.AgeModel(TRAITS.values(), SEEN, ages.Spread(scale=scale, tail=0.05))
    over = np.array([model.at_least(years, found) for years in (7, 12.5, 18, 30)])
    assert (np.diff(over, axis=0) <= 1e-12).all()
    np.testing.assert_allclose(over[2], found["minor"][:, 1], atol=1e-5)
    low, high = model.intervals(found).T
    assert not ((low > found["age"]) | (high < found["age"]) | (low <= 6) | (high >= 40)).any()


def test_intervals_cover_nine_in_ten_new_utterances():
    rng = np.random.default_rng(0)
    truth = rng.integers(6, 41, (2, 2000)).astype(float)
    dev, test = ({"age": (row * rng.lognormal(0, 0.15, 2000)).clip(6, 40)} for row in truth)
    bounds = truth[:, :, None].repeat(2, axis=2)
    spread = ages.fit_spread([TRAITS["age"]], SEEN, dev, bounds[0])
    intervals = ages.AgeModel([], SEEN, spread).intervals(test)
    assert ages.covers(intervals, bounds[1]).mean() == pytest.approx(0.9, abs=0.025)


def test_over_needs_speakers_on_both_sides():
    years = [*[8, 9, 10, 11, 15, 19] * 5, np.nan]
    by_year = ages.speakers_by_year([*map(str, range(31))], np.array([years, years]).T)
    ages.require_heard_around(10, by_year)
    for refused in (8, 16, 19, 50, -1, np.nan):
        with pytest.raises(UserError, match="refused"):
            ages.require_heard_around(refused, by_year)
    assert ages.speakers_by_year(["a", "a"], np.array([[2, 5], [2, 5]])) == [0, 0, *[0.25] * 4]


@given(st.lists(st.integers(1, 90), min_size=2, max_size=30, unique=True))
def test_sure_ordinal_answers_give_the_age_back(years):
    bounds = np.array([years, years], float).T
    levels = ordinal.fit_levels(bounds)
    np.testing.assert_allclose(ordinal.median(ordinal.shares_above(bounds, levels), levels), years)


def test_a_stack_drops_noise_and_calibrates():
    rng, truth = np.random.default_rng(0), np.arange(4000) % 2
    evidence = (2 * truth - 1) + rng.normal(0, 1, 4000)  # whose log odds are twice it
    scores = np.array([evidence, rng.normal(0, 1, 4000)])[:, :, None] * [0, 1]
    weights = stacked_weights(np.array(list(map(softmax, scores))), truth, np.arange(4000))
    assert weights.tolist() == [pytest.approx(2, abs=0.15), 0]


def test_best_softens_a_winner_that_is_too_sure():
    dev = examples(0, 800)
    evidence = (2 * dev.truth(TRAITS["gender"]) - 1) + np.random.default_rng(0).normal(0, 1, 800)
    too_sure = softmax(4 * evidence[:, None] * [0, 1])
    assert fit_scale(TRAITS["gender"], too_sure, dev) == pytest.approx(0.5, abs=0.1)
