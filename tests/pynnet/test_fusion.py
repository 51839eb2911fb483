from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyfeat.errors import UserError
from pynnet.systems.specs import FusionSpec
from tests.pynnet.toys import TRAITS, examples, fit

DEV = examples(1)
GROUP = DEV.truth(TRAITS["age_group"]).astype(int)


def ensemble(rule, answers, **more):
    (trait,) = next(iter(answers.values()))
    more = {"members": list(answers)} | more
    spec = FusionSpec(kind="fusion", targets=[trait], rule=rule, **more)
    dev = replace(DEV, answers=answers)
    system = fit(spec, Path(), dev=dev)
    return system, system.predict(dev)[trait]


@given(st.integers(0, 999), st.integers(1, 7))
def test_a_vote_goes_to_the_plurality_and_a_tie_to_the_most_accurate(seed, count):
    votes = np.random.default_rng(seed).integers(4, size=(count, len(GROUP)))
    answers = {f"m{k}": {"age_group": np.eye(4)[row] * 0.6 + 0.1} for k, row in enumerate(votes)}
    by_merit = votes[np.argsort(-(votes == GROUP).sum(axis=1), kind="stable")]
    # Of equal counts, most_common gives the one that it met first.
    expected = [Counter(column).most_common(1)[0][0] for column in by_merit.T]
    assert ensemble("vote", answers)[1].argmax(axis=1).tolist() == expected


def test_a_member_that_answers_by_number_also_gives_that_number():
    answers = {name: {"age": np.full(len(GROUP), age)} for name, age in (("a", 10.0), ("b", 20.0))}
    members = {"a": {"weight": 3, "answer": "number"}, "b": 1}
    assert set(ensemble("average", answers, members=members)[1]) == {12.5}


def test_the_search_joins_members_that_err_apart_and_drops_the_useless():
    rng, truth = np.random.default_rng(0), DEV.truth(TRAITS["age"])
    spreads = {"first": 1, "second": 1, "noise": 30}
    answers = {
        k: {"age": truth + rng.normal(0, spread, len(truth))} for k, spread in spreads.items()
    }
    system, years = ensemble("search", answers)
    assert system.description.sources == ["first", "second"]
    assert np.abs(years - truth).mean() < 0.8 * np.abs(answers["first"]["age"] - truth).mean()


def test_the_search_does_not_reward_the_largest_class():
    lopsided = np.where(np.arange(len(GROUP)) < 16, GROUP, 3)
    classes = TRAITS["age_group"].classes
    labels = {"age_group": {utt: classes[k] for utt, k in zip(DEV.utts, lopsided, strict=True)}}
    answers = {
        "constant": {"age_group": np.eye(4)[np.full(len(GROUP), 3)]},
        "timid": {"age_group": np.eye(4)[lopsided] * 0.4 + 0.15},
    }
    spec = FusionSpec(kind="fusion", targets=["age_group"], rule="search", members=list(answers))
    dev = replace(DEV, labels=labels, answers=answers)
    found = fit(spec, Path(), dev=dev).predict(dev)["age_group"].argmax(axis=1)
    np.testing.assert_array_equal(found, lopsided)


@pytest.mark.parametrize(("rule", "years"), [("hard_gate", 10), ("soft_gate", 12.5)])
def test_gates_also_serve_numbers(rule, years):
    answers = {name: {"age": np.full(len(GROUP), age)} for name, age in (("a", 10.0), ("b", 20.0))}
    answers["judge"] = {"gender": np.tile([0.75, 0.25], (len(GROUP), 1))}
    gate = {"system": "judge", "trait": "gender", "members": {"f": "a", "m": "b"}}
    assert set(ensemble(rule, answers, members=["a", "b"], gate=gate)[1]) == {years}
    with pytest.raises(UserError, match="each class of gender: f, m"):
        ensemble(rule, answers, members=["a"], gate=gate | {"members": {"f": "a"}})
