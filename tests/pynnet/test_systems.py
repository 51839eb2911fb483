from dataclasses import replace

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from pyfeat.corpus.traits import describe_traits, with_derived
from pyfeat.errors import UserError
from pynnet.networks import training
from pynnet.networks.network import Network
from pynnet.recipe.locations import CONF
from pynnet.recipe.settings import resolve_settings
from pynnet.scoring.metrics import selection_error
from pynnet.systems import linear
from pynnet.systems.contract import Examples, Fitting, length_normalised
from pynnet.systems.system import System

GROUPS = ["0to8", "9to12", "13to17", "18plus"]
TRAITS = describe_traits({"gender": {"a": "f", "b": "m"}, "age": {"a": 6.0}}, GROUPS)
SMALL = {
    "layers": "[{dense: 16, dropout: 0.3}]",
    "training.optimiser": "adam",
    "training.epochs": "8",
}


def spec_of(name, **changes):
    changes = {f"system.{name}.{key}": value for key, value in changes.items()}
    return resolve_settings(None, None, {"systems": name, **changes}).system[name]


def examples(seed, count=160, ages=(6, 11, 15, 22), noise=0.5):
    """Vectors in which age and gender each have their own directions."""
    rng = np.random.default_rng(seed)
    utts = [f"{seed}-{index}" for index in range(count)]
    group, male = np.arange(count) // 4 % len(ages), np.arange(count) // 16 % 2
    vectors = np.hstack([np.eye(4)[group], np.eye(2)[male]]).repeat(3, axis=1) * 2
    vectors = (vectors + rng.normal(0, noise, vectors.shape)).astype(np.float32)
    labels = {
        "gender": {utt: "fm"[index] for utt, index in zip(utts, male, strict=True)},
        "age": {utt: float(ages[index]) for utt, index in zip(utts, group, strict=True)},
    }
    speakers = {utt: f"{seed}-{index // 4}" for index, utt in enumerate(utts)}
    return Examples(
        utts,
        {"ivector": dict(zip(utts, vectors, strict=True))},
        speakers,
        with_derived(labels, TRAITS),
    )


def fit(spec, scratch, train=None, dev=None):
    return System.fit(spec, TRAITS, Fitting(train or examples(0), dev or examples(1), scratch))


@pytest.mark.parametrize("name", sorted(path.stem for path in (CONF / "systems").glob("*.yaml")))
def test_every_system_learns_saves_loads_and_ignores_its_batch(name, tmp_path):
    system = fit(
        spec_of(name, **({} if name == "baseline" else {"training.epochs": "20"})), tmp_path
    )
    test = examples(2)
    estimates = system.predict(test)
    system.save(tmp_path / "saved")
    loaded = System.load(tmp_path / "saved")
    again, alone = loaded.predict(test), loaded.predict(replace(test, utts=test.utts[:1]))
    for trait in system.traits:
        rows = estimates[trait.name]
        assert selection_error(trait, rows, test.truth(trait)) < (0.25 if trait.classes else 1.5)
        np.testing.assert_array_equal(again[trait.name], rows)
        np.testing.assert_allclose(alone[trait.name][0], rows[0], atol=0.011)
        if trait.classes:
            np.testing.assert_allclose(rows.sum(axis=1), 1, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "trait", "shapes", "dropouts"),
    [
        ("ivector_dnn_gender", "gender", [(4000, 600), (2000, 4000), (2, 2000)], [0.5, 0.4]),
        (
            "ivector_dnn_age",
            "age",
            [(2000, 600), (1000, 2000), (100, 1000), (1, 100)],
            [0.7, 0.4, 0],
        ),
    ],
)
def test_networks_have_the_thesiss_shapes(name, trait, shapes, dropouts):
    network = Network(600, spec_of(name).layers, [TRAITS[trait]])
    assert [tuple(weights.shape) for weights in network.parameters() if weights.ndim == 2] == shapes
    assert [module.p for module in network.modules() if hasattr(module, "p")] == dropouts


def test_the_baseline_for_two_classes_is_lda_with_graded_probabilities(tmp_path, monkeypatch):
    monkeypatch.setattr(linear, "SHRINKAGES", (1e-9,))
    train, dev, test = (examples(seed, noise=4) for seed in range(3))
    found = fit(spec_of("baseline"), tmp_path, train, dev).predict(test)["gender"][:, 1]
    centre = train.vectors(["ivector"]).mean(axis=0)
    seen, unseen = (length_normalised(part.vectors(["ivector"]) - centre) for part in (train, test))
    peer = LinearDiscriminantAnalysis().fit(seen, train.truth(TRAITS["gender"]))
    assert np.corrcoef(np.log(found / (1 - found)), peer.decision_function(unseen))[0, 1] > 0.9999
    np.testing.assert_array_equal(found > 0.5, peer.predict(unseen))
    assert np.histogram(found, 5, (0, 1))[0].min() > 0


@pytest.mark.parametrize(("speakers", "on_dev"), [(9, False), (10, True)])
def test_the_baseline_chooses_on_dev_if_it_is_large_enough(tmp_path, speakers, on_dev):
    devs = (examples(1, count=4 * speakers, noise=noise) for noise in (0.5, 5))
    clean, noisy = (
        fit(spec_of("baseline"), tmp_path, dev=dev).predict(examples(2)) for dev in devs
    )
    assert np.array_equal(clean["gender"], noisy["gender"]) != on_dev


def test_a_class_missing_from_training_is_never_answered(tmp_path):
    system = fit(spec_of("baseline"), tmp_path, examples(0, ages=(6, 11, 30)))
    estimates = system.predict(examples(2))
    assert not estimates["age_group"][:, 2].any()
    assert 6 <= estimates["age"].min() < estimates["age"].max() <= 30


def test_a_regressors_group_is_that_of_its_years(tmp_path):
    estimates = fit(spec_of("ivector_dnn_age", **SMALL), tmp_path).predict(examples(2, noise=3))
    expected = np.digitize(estimates["age"].round(), [9, 13, 18])
    np.testing.assert_array_equal(estimates["age_group"].argmax(axis=1), expected)
    np.testing.assert_array_equal(estimates["minor"].argmax(axis=1), expected == 3)


def test_training_resumes_to_the_same_weights(tmp_path, monkeypatch):
    spec, write = spec_of("ivector_dnn_age", **SMALL), training._write_state

    def write_until_killed(path, state):
        if path.stem == "5":
            raise KeyboardInterrupt
        write(path, state)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(training, "_write_state", write_until_killed)
        fit(spec, tmp_path)
    assert (tmp_path / "4.checkpoint").exists()
    resumed, whole = (
        fit(spec, scratch).predict(examples(2)) for scratch in (tmp_path, tmp_path / "b")
    )
    np.testing.assert_array_equal(resumed["age"], whole["age"])


def test_training_stops_early_and_keeps_the_best_epoch(tmp_path, caplog):
    caplog.set_level("INFO", "voxage")
    spec = spec_of("ivector_dnn_age", **SMALL | {"training.epochs": "40", "training.patience": "3"})
    dev = examples(1, ages=(22, 15, 11, 6))  # learning can only make it worse
    estimates = fit(spec, tmp_path, dev=dev).predict(dev)
    errors = [float(line.split()[-1]) for line in caplog.messages if "dev_error" in line]
    assert len(errors) == np.argmin(errors) + 4
    found = selection_error(TRAITS["age"], estimates["age"], dev.truth(TRAITS["age"]))
    assert found == pytest.approx(min(errors), abs=0.01)


def test_divergence_is_an_error_not_a_result(tmp_path):
    spec = spec_of(
        "ivector_dnn_age",
        layers="[{dense: 16}]",
        **{"training.learning_rate": "1e9", "training.optimiser": "sgd"},
    )
    with pytest.raises(UserError, match="lower this system's learning_rate"):
        fit(spec, tmp_path)
