import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyfeat.corpus.traits import describe_traits
from pynnet.systems.agreement import in_agreement

GROUPS = ["0to8", "9to12", "13to17", "18plus"]


def agreed(groups, age, age_group, p_minor):
    traits = describe_traits({"age": {"a": 6.0}}, groups)
    given = {"age": [age], "age_group": [age_group], "minor": [[p_minor, 1 - p_minor]]}
    found = in_agreement({name: np.array(rows) for name, rows in given.items()}, traits.values())
    return {name: rows[0] for name, rows in found.items()}


@given(st.floats(3, 60), st.lists(st.floats(0.01, 1), min_size=4, max_size=4), st.floats(0, 1))
def test_age_group_and_minor_never_contradict(age, weights, p_minor):
    found = agreed(GROUPS, age, np.array(weights) / sum(weights), p_minor)
    group = found["age_group"].argmax()
    assert found["minor"][0] == pytest.approx(p_minor, abs=1e-6)
    assert found["age_group"].sum() == pytest.approx(1, abs=1e-5)
    assert (group < 3) == (found["minor"].argmax() == 0)
    for years in (int(found["age"]), round(found["age"])):
        assert np.digitize(years, [9, 13, 18]) == group


def test_answers_that_agree_stay_as_they_are():
    found = agreed(GROUPS, 10.25, [0.2, 0.4, 0.1, 0.3], 0.8)
    assert found["age"] == 10.25
    np.testing.assert_allclose(found["age_group"], [0.2, 0.4, 0.1, 0.3])


@pytest.mark.parametrize(("age", "rows", "p_minor"), [(30, [0, 0, 1], 0.1), (6, [1, 0, 0], 0.9)])
def test_an_age_outside_all_groups_is_not_forced_into_one(age, rows, p_minor):
    assert agreed(["9to12", "13to14", "15to19"], age, rows, p_minor)["age"] == age
