"""Our scoring and fusion, on the stored predictions of Piel (2018), give its counts."""

import csv
import os
import re
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np
import pytest

from pyfeat.corpus.traits import describe_traits, with_derived
from pynnet.recipe.resolving import resolve_settings
from pynnet.scoring.comparison import Pair
from pynnet.scoring.metrics import confusion, metrics
from pynnet.survey.files import read_answers
from pynnet.systems.contract import Examples, Fitting
from pynnet.systems.derived import derived_scores
from pynnet.systems.softening import softmax
from pynnet.systems.system import System
from tests.helpers import voxage

FOLDER = Path(os.environ.get("VOXAGE_TEST_DATA", ""), "thesis-results")
pytestmark = pytest.mark.skipif(
    not FOLDER.is_dir(), reason="VOXAGE_TEST_DATA does not name the folder with thesis-results"
)

TRAITS = describe_traits(
    {"gender": {"a": "f", "b": "m"}, "age": {"a": 9.0}}, ["0to12", "13to14", "15plus"]
)
GROUPS = ("ag1", "ag2", "ag3")
STORED = {
    "ivector_dnn_gender": "dnn_3",
    "ivector_dnn_age": "dnn_2",
    "ivector_dnn_group_age": "dnn_6",
    "ivector_dnn_gender_age": "dnn_7",
    "bilstm_gender_age": "model_94",
    "joint_linear_group": "model_63",
    "crnn_distilled": "model_65",
    "crnn_half_distilled_male": "model_43_males",
    "joint_dnn_group_male": "model_57_males",
    "crnn_distilled_male": "model_65_males",
    "ivector_dnn_age_male": "dnn_2_males",
}
# What the gates were given. The three boys' networks are stored as their mean, with weight 0.8.
GATED = {
    **STORED,
    **dict.fromkeys(
        ["crnn_half_distilled_male", "joint_dnn_group_male", "crnn_distilled_male"],
        "derived_male_nets",
    ),
    "ivector_dnn_age_male": "derived_dnn_2_males",
}
HALF_WEIGHT = {"ensemble_male.members.ivector_dnn_age_male.weight": "0.15"}


def table(name):
    with (FOLDER / f"{name}.csv").open() as file:
        return list(csv.DictReader(file))


def examples_of(rows):
    utts = [row.get("utt", str(index)) for index, row in enumerate(rows)]
    speakers, genders, ages = (
        {utt: parse(row[key]) for utt, row in zip(utts, rows, strict=True)}
        for key, parse in (("speaker", str), ("gender", str), ("age", float))
    )
    return Examples(utts, {}, speakers, with_derived({"gender": genders, "age": ages}, TRAITS))


def speakers(**wanted):
    return examples_of([row for row in table("labels") if wanted.items() <= row.items()])


def one_hot(labels, classes):
    return np.eye(len(classes))[[classes.index(label) for label in labels]]


def with_groups(years):
    scores = derived_scores(TRAITS["age_group"], TRAITS["age"], years)
    return {"age": years, "age_group": softmax(scores)}


def stored(name, test):
    by_utt = {row["utt"]: row for row in table(name)}
    rows = [by_utt[utt] for utt in test.utts]
    if name == "baseline":
        traits = {"gender": ("f", "m"), "age_group": GROUPS}
        return {key: one_hot([row[key] for row in rows], traits[key]) for key in traits}
    if "age" in rows[0]:
        return with_groups(np.array([float(row["age"]) for row in rows]))
    trait, columns = ("gender", "fm") if "m" in rows[0] else ("age_group", GROUPS)
    values = np.array([[float(row[key]) for key in columns] for row in rows])
    if name == "derived_dnn_2_males":  # only its group is known
        return {trait: values, "age": np.array([11.0, 13.5, 16])[values.argmax(axis=1)]}
    return {trait: values}


def fused(name, test, files=STORED, changes=None):
    """The shipped ensemble's answers. As in the thesis, it chooses on the set that is scored."""
    changes = {f"system.{key}": value for key, value in (changes or {}).items()}
    specs = resolve_settings(None, None, {"systems": name, **changes}).system

    def answers(name):
        if name in files:
            return stored(files[name], test)
        given = replace(test, answers={source: answers(source) for source in specs[name].sources})
        return System.fit(specs[name], Fitting(TRAITS, given, given, Path())).predict(given)

    return answers(name)


def count(estimates, test, trait="age_group"):
    found = metrics(TRAITS[trait], estimates[trait], test.truth(TRAITS[trait]))["accuracy"]
    return round(found.value() * len(test.utts)), len(test.utts)


@pytest.mark.parametrize(
    ("name", "trait", "right"),
    [
        ("dnn_3", "gender", 1948),
        ("baseline", "gender", 1895),
        ("baseline", "age_group", 1505),
        ("dnn_2", "age_group", 1514),
        ("model_65", "age_group", 1496),
        ("model_63", "age_group", 1544),
        ("dnn_7", "age_group", 1535),
        ("model_94", "age_group", 1508),
    ],
)
def test_single_systems(name, trait, right):
    assert count(stored(name, speakers()), speakers(), trait) == (right, 2100)


@pytest.mark.parametrize(
    ("name", "who", "files", "expected"),
    [
        ("ensemble_group", {}, {}, (1556, 2100)),
        ("ensemble_male", {"gender": "m"}, {}, (839, 980)),
        (
            "ensemble_female",
            {"gender": "f"},
            {"crnn_distilled": "model_65_on_females"},
            (805, 1120),
        ),
        ("ensemble_female", {"gender": "f"}, {}, (792, 1120)),
    ],
)
def test_averages_and_votes(name, who, files, expected):
    test = speakers(**who)
    assert count(fused(name, test, STORED | files), test) == expected


@pytest.mark.parametrize(
    ("rule", "changes", "right"),
    [
        ("single_hard", {}, 1591),
        ("single_soft", {"gated_single_soft.members.ivector_dnn_age_male.weight": "0.5"}, 1587),
        ("ensemble_hard", HALF_WEIGHT, 1602),
        (
            "ensemble_soft",
            {
                "gated_ensemble_soft.members.ensemble_male": "1.1",
                "gated_ensemble_soft.members.ensemble_female.weight": "0.5",
            },
            1592,
        ),
    ],
)
def test_gates_with_the_weights_of_the_thesiss_code(rule, changes, right):
    estimates = fused(f"gated_{rule}", speakers(), GATED, changes)
    assert count(estimates, speakers()) == (right, 2100)
    decisions = [GROUPS[index] for index in estimates["age_group"].argmax(axis=1)]
    assert decisions == [row[rule] for row in table("gated_reference")]


@pytest.mark.parametrize(
    ("rule", "changes", "right"),
    [
        ("ensemble_hard", {}, 1608),
        ("single_soft", {}, 1584),
        ("ensemble_soft", {}, 1594),
        ("ensemble_hard", HALF_WEIGHT | {"ensemble_female.ties": "crnn_distilled"}, 1565),
    ],
)
def test_gates_as_its_text_has_them(rule, changes, right):
    assert count(fused(f"gated_{rule}", speakers(), GATED, changes), speakers()) == (right, 2100)


def headline(test):
    estimates = fused("gated_ensemble_hard", speakers(), GATED, HALF_WEIGHT)["age_group"]
    return {"age_group": estimates[np.isin(speakers().utts, test.utts)]} | stored("dnn_3", test)


def test_the_headlines_confusions_and_intervals():
    test, trait = speakers(), TRAITS["age_group"]
    counts = confusion(trait, headline(test)["age_group"], test.truth(trait))
    assert counts.tolist() == [[477, 78, 5, 0], [161, 386, 223, 0], [1, 30, 739, 0]]
    found = Pair(headline(test), stored("baseline", test), test, TRAITS).compare()
    gender, group = (each for each in found if each.metric == "accuracy")
    assert astuple(group.first) == pytest.approx((0.763, 0.639, 0.873), abs=0.01)
    assert astuple(group.difference) == pytest.approx((0.046, 0.009, 0.086), abs=0.003)
    assert astuple(gender.difference) == pytest.approx((0.025, 0.005, 0.047), abs=0.003)
    assert (group.better, group.worse, group.speakers, group.verdict) == (15, 5, 30, "better")


def survey_figures(estimates, test):
    test = replace(test, answers={"": estimates})
    boys, girls = (test.labelled_as({"gender": gender}) for gender in "mf")
    groups = (test.labelled_as({"age_group": name}) for name in TRAITS["age_group"].classes)
    age = TRAITS["age"]
    return (
        [count(part.answers[""], part) for part in (test, boys, girls)],
        count(estimates, test, "gender"),
        [
            round(metrics(age, part.answers[""]["age"], part.truth(age))["mae"].value(), 4)
            for part in (*groups, test)
        ],
    )


def test_the_surveys_listeners():
    call = "survey", "score", FOLDER / "survey.csv", "--age-groups", "thesis"
    counts = re.findall(r"\d+/\d+", voxage(*call).stdout)
    assert (counts[0], counts[6:9]) == ("548/640", ["414/640", "180/343", "234/297"])
    answered = read_answers(FOLDER / "survey.csv", TRAITS["age_group"].classes)
    errors = {k: answered.scores("age", rows, [])[0][0].value for k, rows in answered.parts()}
    parts = [*(f"speakers: {name}" for name in TRAITS["age_group"].classes), "all"]
    assert [round(errors[part], 4) for part in parts] == [1.0747, 1.7325, 1.3613, 1.4156]


def test_the_surveys_models():
    test = speakers(in_survey="1")
    assert survey_figures(stored("dnn_7", test) | headline(test), test) == (
        [(1391, 1830), (709, 854), (682, 976)],
        (1693, 1830),
        [1.2031, 1.0615, 0.6135, 0.9350],
    )
