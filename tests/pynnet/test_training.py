import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from pyfeat.errors import UserError
from pynnet.networks import precision, training
from pynnet.networks.optimiser import Optimiser
from pynnet.scoring.metrics import selection_error
from tests.pynnet.toys import TRAITS, examples, fit, spec_of

SEQUENCE = "[{conv: 8, kernel: 3, stride: 2}, {bilstm: 4}, {attention: context}]"


def small(name="ivector_dnn_age", **changes):
    plan = {"optimiser": "adam", "learning_rate": "0.01", "epochs": "8"} | changes
    plan = {f"training.{key}": str(value) for key, value in plan.items()}
    branches = {"branches.mfcc": SEQUENCE} if name.startswith("joint") else {}
    return spec_of(name, layers="[{dense: 16, dropout: 0.3}]", **plan, **branches)


def test_a_regressors_group_is_that_of_its_years(tmp_path):
    estimates = fit(small(), tmp_path).predict(examples(2, noise=3))
    expected = np.digitize(estimates["age"].round(), [9, 13, 18])
    np.testing.assert_array_equal(estimates["age_group"].argmax(axis=1), expected)
    np.testing.assert_array_equal(estimates["minor"].argmax(axis=1), expected == 3)


@pytest.mark.parametrize("name", ["ivector_dnn_age", "joint_linear_group"])
def test_training_resumes_to_the_same_weights(name, tmp_path, monkeypatch):
    spec = small(name, averaging=0.5, plateau="{factor: 0.5, patience: 1, floor: 0}")
    write = training._write_state

    def write_until_killed(path, state):
        if path.stem == "5":
            raise KeyboardInterrupt
        write(path, state)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(training, "_write_state", write_until_killed)
        fit(spec, tmp_path)
    assert (tmp_path / "4.checkpoint").exists()
    resumed, whole, other = (
        fit(spec, tmp_path / folder, seed=seed).predict(examples(2))["age_group"]
        for folder, seed in (("", 0), ("whole", 0), ("other", 1))
    )
    np.testing.assert_array_equal(resumed, whole)
    assert not np.array_equal(other, whole)


def test_training_stops_early_and_keeps_the_best_epoch(tmp_path, caplog):
    caplog.set_level("INFO", "voxage")
    dev = examples(1, ages=(22, 15, 11, 6))  # learning can only make it worse
    estimates = fit(small(epochs=40, patience=3), tmp_path, dev=dev).predict(dev)
    errors = [float(line.split()[-1]) for line in caplog.messages if "dev_error" in line]
    assert len(errors) == np.argmin(errors) + 4
    found = selection_error(TRAITS["age"], estimates["age"], dev.truth(TRAITS["age"]))
    assert found == pytest.approx(min(errors), abs=0.1)  # answers are also kept in range


def test_a_faultless_head_does_not_hide_the_others_errors(tmp_path):
    dev = examples(1).labelled_as({"gender": "f"})
    fit(small("ivector_dnn_gender_age"), tmp_path, dev=dev)
    errors = [epoch["dev_error"] for epoch in json.loads((tmp_path / "history.json").read_text())]
    assert 0 < errors[-1] < errors[0]


def test_divergence_is_an_error_not_a_result(tmp_path):
    spec = small(optimiser="sgd", learning_rate=1e9)
    with pytest.raises(UserError, match="lower this system's learning_rate"):
        fit(spec, tmp_path)


def test_a_plateau_cuts_the_rate_down_to_its_floor():
    plan = small(learning_rate=1, plateau="{factor: 0.5, patience: 2, floor: 0.2}").training
    history = [{"loss": 0, "dev_loss": loss} for loss in (3, 2, 2, 2, 1, 4, 4, 4, 4)]
    rates = [training._learning_rate(history[:done], plan) for done in range(10)]
    assert rates == [1, 1, 1, 1, 0.5, 0.5, 0.5, 0.25, 0.25, 0.2]


@pytest.mark.parametrize(
    ("changes", "own", "next_"),
    [
        ({"smoothing": 0.4}, 0.7, 0.1),
        ({"teacher": "baseline"}, 0, 1),
        ({"teacher": "baseline", "teacher_share": 0.25}, 0.75, 0.25),
    ],
)
def test_a_network_learns_its_softened_targets(changes, own, next_, tmp_path):
    train = examples(0, noise=0.1)
    truth = train.truth(TRAITS["age_group"]).astype(int)
    taught = {"baseline": {"age_group": np.eye(4)[(truth + 1) % 4]}}
    spec = small("ivector_dnn_group", epochs=30, **changes).model_copy(update={"layers": []})
    spec = spec.model_copy(update={"training": spec.training.model_copy(update={"plateau": None})})
    no_dev = train.where(truth < 0)
    rows = fit(spec, tmp_path, replace(train, answers=taught), no_dev).predict(train)["age_group"]
    assert rows[np.arange(160), truth].mean() == pytest.approx(own, abs=0.05)
    assert rows[np.arange(160), (truth + 1) % 4].mean() == pytest.approx(next_, abs=0.05)


@pytest.mark.parametrize(("balanced", "chance"), [(True, 0.5), (False, 0.2)])
def test_class_weights_undo_a_lopsided_corpus(balanced, chance, tmp_path):
    train = examples(0)
    labels = {"gender": {utt: "fm"[index % 5 == 0] for index, utt in enumerate(train.utts)}}
    blank = {"ivector": dict.fromkeys(train.utts, np.zeros(3, np.float32))}
    train = replace(train, labels=labels, streams=blank)
    spec = small("ivector_dnn_gender", epochs=20, learning_rate=0.03, balance_classes=balanced)
    rows = fit(spec, tmp_path, train, replace(train, utts=[])).predict(train)["gender"]
    assert rows[0, 1] == pytest.approx(chance, abs=0.06)


def test_a_system_for_one_gender_learns_nothing_from_the_other(tmp_path):
    spec, train = small("ivector_dnn_age_male"), examples(0)
    ages = {
        u: 99.0 if train.labels["gender"][u] == "f" else a for u, a in train.labels["age"].items()
    }
    spoiled = replace(train, labels={**train.labels, "age": ages})
    first, second = (
        fit(spec, tmp_path / str(index), part).predict(examples(2))["age"]
        for index, part in enumerate([train, spoiled])
    )
    np.testing.assert_array_equal(first, second)


@pytest.mark.parametrize(("name", "theirs"), [("sgd", torch.optim.SGD), ("adam", torch.optim.Adam)])
def test_the_optimiser_takes_torchs_own_steps(name, theirs):
    ours = torch.nn.Conv2d(2, 3, 2)
    ours.kernels = lambda: [ours.weight]
    same = torch.nn.Conv2d(2, 3, 2)
    same.load_state_dict(ours.state_dict())
    groups = [{"params": [same.bias]}, {"params": [same.weight], "weight_decay": 0.2}]
    reference = theirs(groups, lr=0.1, fused=True)
    optimiser = Optimiser(ours, SimpleNamespace(optimiser=name, conv_l2=0.1))
    for values in torch.randn(3, 1, 2, 4, 4):
        reference.zero_grad()
        for network in (ours, same):
            network(values).square().mean().backward()
        optimiser.step(0.1)
        reference.step()
    torch.testing.assert_close(ours.state_dict(), same.state_dict(), rtol=0, atol=0)


def test_a_large_layer_takes_sgds_steps_without_a_gradient():
    torch.manual_seed(0)
    ours, same = (
        torch.nn.Sequential(torch.nn.Linear(300, 500), torch.nn.Tanh(), torch.nn.Linear(500, 400))
        for _ in range(2)
    )
    same.load_state_dict(ours.state_dict())
    ours.kernels = list
    reference = torch.optim.SGD(same.parameters(), lr=0.01)
    optimiser = Optimiser(ours, SimpleNamespace(optimiser="sgd", conv_l2=0))
    for values in torch.randn(3, 2, 4, 300):
        reference.zero_grad()
        for network in (ours, same):
            network(values).square().sum().backward()
        assert ours[0].weight.grad is None
        optimiser.step(0.01)
        reference.step()
    torch.testing.assert_close(ours.state_dict(), same.state_dict())


@pytest.mark.parametrize("first", [True, False])
def test_a_work_folder_keeps_the_precision_of_its_first_node(tmp_path, monkeypatch, first):
    for has_it in (first, not first):
        monkeypatch.setattr(precision, "_has_bfloat16", lambda _, has_it=has_it: has_it)
        assert precision.uses_bfloat16("cpu", tmp_path / "precision") == first
