from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyfeat.corpus.datadir import DataDir
from pyfeat.corpus.sets import complete_sets, draw_folds
from pyfeat.corpus.traits import Trait
from pyfeat.corpus.units import with_units
from pyfeat.errors import UserError
from pynnet.scoring.results import score_rows
from pynnet.systems.answers import Answers

COLUMNS = ["family", "school"]


def people(rows):
    speakers = {f"s{k:02}-1": f"s{k:02}" for k in range(len(rows))}
    labels = {
        name: {utt: str(row[k]) for utt, row in zip(speakers, rows, strict=True) if row[k]}
        for k, name in enumerate(COLUMNS)
    }
    return DataDir(speakers, {utt: f"/{utt}.wav" for utt in speakers}, {}, labels)


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20)), min_size=1, max_size=20))
def test_no_family_or_school_crosses_sets_or_folds(rows):
    data = with_units({"train": people([*rows, (1, 1), *[(0, 0)] * 6])}, COLUMNS)["train"]
    sets = complete_sets({"train": data}, {}, 0.2, 0.2, 0).values()
    folds = draw_folds(data, {}, 3, 0)
    parts = [data.of_speakers({k for k in folds if folds[k] == fold}) for fold in (1, 2, 3)]
    for one, other in [*combinations(sets, 2), *combinations(parts, 2)]:
        for name in COLUMNS:
            assert not set(one.labels[name].values()) & set(other.labels[name].values())


def test_a_family_in_given_sets_is_refused_unless_that_is_meant():
    data = people([(1, 0), (2, 0), (3, 0), (1, 0)])
    given_sets = {
        "train": data.of_speakers({"s00", "s01", "s02"}),
        "test": data.of_speakers({"s03"}),
    }
    with pytest.raises(UserError, match=r"share family=1.*split_by=speaker"):
        complete_sets(with_units(given_sets, None), {}, 0.2, 0.2, 0)
    assert complete_sets(with_units(given_sets, ["speaker"]), {}, 0.2, 0.2, 0)["test"].speakers
    with pytest.raises(UserError, match="no column school"):
        with_units(given_sets, ["school"])


def test_intervals_resample_whole_families():
    """Siblings who are all right or all wrong tell no more than one of them."""

    def interval(siblings, units):
        speakers = {f"{k:02}-{n}": f"{k:02}-{n}" for k in range(20) for n in range(siblings)}
        errors = np.arange(20.0).repeat(siblings)
        answers = Answers(speakers, dict.fromkeys(speakers, "ok"), {"age": 9 + errors})
        units = {name: name[:2] for name in speakers} if units else {}
        labels = {"age": dict.fromkeys(speakers, 9.0)}
        row = next(score_rows(answers, labels, {"age": Trait(name="age")}, units))
        return row["low"], row["high"]

    assert interval(5, True) == interval(1, False)
    assert np.ptp(interval(5, False)) < 0.6 * np.ptp(interval(5, True))
