from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import (
    accuracy_score,
    multilabel_confusion_matrix,
    precision_recall_fscore_support,
)

from pyfeat.corpus.traits import Trait, describe_traits, with_derived
from pynnet.scoring.bootstrap import Bootstrap, CrossedBootstrap
from pynnet.scoring.metrics import metrics
from pynnet.scoring.results import score_rows
from pynnet.systems.answers import Answers

THREE = Trait(name="t", classes=("a", "b", "c"))


def accuracy(right):
    estimates = np.eye(3)[np.where(right, 0, 1)]
    return metrics(THREE, estimates, np.zeros(len(right)))["accuracy"]


@given(st.integers(1, 60), st.integers(0, 99))
def test_metrics_agree_with_scikit_learn(count, seed):
    rng = np.random.default_rng(seed)
    truth, estimates = rng.integers(3, size=count), rng.dirichlet([1] * 3, count)
    found, answers = metrics(THREE, estimates, truth), estimates.argmax(axis=1)
    assert found["accuracy"].value() == pytest.approx(accuracy_score(truth, answers))
    labels = np.unique(truth)
    precision, recall, f1, _ = precision_recall_fscore_support(
        truth, answers, labels=labels, average="macro", zero_division=0
    )
    rejected, false_alarms = multilabel_confusion_matrix(truth, answers, labels=labels)[:, 0].T
    specificity = np.mean(rejected / (rejected + false_alarms).clip(1))
    names = "uar", "recall", "precision", "f1", "specificity"
    assert [found[name].value() for name in names] == pytest.approx(
        [recall, recall, precision, f1, specificity]
    )


def test_errors_of_numbers():
    found = metrics(Trait(name="n"), np.array([1.0, 9]), np.array([2.0, 2]))
    assert [found[name].value() for name in ("mae", "mse", "rmse")] == [4, 25, 5]


def test_calibration_error():
    estimates = np.array([[0.95, 0.05, 0]] * 2 + [[0.55, 0.45, 0]] * 2)
    found = metrics(THREE, estimates, np.array([0, 1, 0, 0]))["ece"].value()
    assert found == pytest.approx((abs(0.95 - 0.5) + abs(0.55 - 1)) / 2)


def test_intervals_are_over_speakers_not_utterances():
    right = np.arange(100) % 2 == 0
    once = Bootstrap(np.arange(100)).interval(accuracy(right))
    assert (once.low, once.high) == pytest.approx((0.5 - 0.098, 0.5 + 0.098), abs=0.015)
    assert Bootstrap(np.arange(100).repeat(20)).interval(accuracy(right.repeat(20))) == once


def test_differences_are_paired():
    right = np.arange(100) < 50
    gain = Bootstrap(np.arange(100)).difference(accuracy(np.arange(100) < 58), accuracy(right))
    assert gain.value == pytest.approx(0.08)
    assert 0.02 < gain.low < gain.high < 0.15


def test_subsets_pooling_and_missing_answers(tmp_path):
    speakers = {"a1": "a", "a2": "a", "a3": "a", "b1": "b", "c1": "c"}
    given_labels = {
        "gender": {"a1": "f", "a2": "f", "a3": "f", "b1": "m"},
        "age": {"a1": 7.0, "a2": 7.0, "a3": 7.0, "b1": 30.0, "c1": 20.0},
    }
    traits = describe_traits(given_labels, ["0to17", "18plus"])
    statuses = dict.fromkeys(speakers, "ok") | {"b1": "no_speech"}
    estimates = {
        "gender": np.array([[0.9, 0.1], [0.9, 0.1], [0.4, 0.6], [0.2, 0.8]]),
        "age": np.array([5.0, 8, 11, 21]),
    }
    Answers.of(speakers, statuses, estimates).write(tmp_path / "test.tsv", traits)
    lines = (tmp_path / "test.tsv").read_text().splitlines()
    assert lines[0].split() == ["utt", "speaker", "status", "gender", "gender:f", "gender:m", "age"]
    assert lines[4] == "b1\tb\tno_speech\t\t\t\t"
    rows = score_rows(
        Answers.read(tmp_path / "test.tsv", traits), with_derived(given_labels, traits), traits
    )
    found = {(row["subset"], row["trait"], row["metric"]): row["value"] for row in rows}
    assert found["all", "gender", "accuracy"] == 0.5
    assert found["all", "gender", "uar"] == 0.3333
    assert found["minors", "gender", "accuracy"] == found["f", "gender", "accuracy"] == 0.6667
    assert found["m", "gender", "accuracy"] == 0
    assert found["by_speaker", "gender", "accuracy"] == 0.5
    assert found["adults", "age", "mae"] == (23 + 1) / 2
    assert found["by_speaker", "age", "mae"] == round((1 + 23 + 1) / 3, 4)


def test_listeners_who_differ_widen_an_interval_that_speakers_alone_would_not():
    speakers, listeners = np.tile(np.arange(20), 10), np.arange(10).repeat(20)
    found = accuracy(listeners < 5)
    assert astuple(Bootstrap(speakers).interval(found)) == (0.5, 0.5, 0.5)
    crossed = CrossedBootstrap(speakers, listeners).interval(found)
    assert (crossed.low, crossed.high) == pytest.approx((0.2, 0.8))
