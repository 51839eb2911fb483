"""What numpy answers from the stored arrays is what scikit-learn's own models answer."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn import ensemble, linear_model, multiclass, neighbors, svm, tree

from pyfeat.corpus.traits import describe_traits, with_derived
from pyfeat.errors import UserError
from pynnet.classical import kind
from pynnet.networks.rbm import fit_rbm
from pynnet.recipe.resolving import resolve_settings
from pynnet.systems import model_specs as specs
from pynnet.systems.contract import Fitting
from pynnet.systems.targets import capped, learnable_targets
from tests.pynnet.toys import TRAITS, examples, fit, spec_of

RNG = np.random.default_rng(0)
ROWS, NEW = RNG.normal(size=(2, 150, 5)).astype(np.float32)
NUMBERS = ROWS @ RNG.normal(size=5) + RNG.normal(size=150)
NUMBERS /= NUMBERS.std()
CLASSES = np.array([0.0, 1, 3])[np.digitize(NUMBERS, [-0.5, 0.5])]  # nobody is of class 2
FOREST = {"n_estimators": 9, "max_features": "sqrt", "random_state": 0}


def ours(spec, truth, classes):
    module = kind._MODULES[spec.model]
    return module.predict(spec, module.fit(spec, ROWS, truth, classes, 0), NEW, classes)


@pytest.mark.parametrize(
    ("spec", "classifier", "regressor"),
    [
        (
            specs.Tree(model="tree"),
            tree.DecisionTreeClassifier(random_state=0),
            tree.DecisionTreeRegressor(random_state=0),
        ),
        (
            specs.Forest(model="forest", trees=9),
            ensemble.RandomForestClassifier(**FOREST),
            ensemble.RandomForestRegressor(**FOREST),
        ),
        (
            specs.Knn(model="knn", k=3, weights="distance"),
            neighbors.KNeighborsClassifier(3, weights="distance"),
            neighbors.KNeighborsRegressor(3, weights="distance"),
        ),
        (specs.Logistic(model="logistic"), linear_model.LogisticRegression(), None),
    ],
)
def test_probabilities_and_numbers(spec, classifier, regressor):
    expected = np.insert(classifier.fit(ROWS, CLASSES).predict_proba(NEW), 2, 0, axis=1)
    np.testing.assert_allclose(ours(spec, CLASSES, 4), expected, atol=1e-4)
    if regressor is not None:
        expected = regressor.fit(ROWS, NUMBERS).predict(NEW)
        np.testing.assert_allclose(ours(spec, NUMBERS, 0), expected, atol=1e-4)


def test_support_vector_machines():
    scores = multiclass.OneVsRestClassifier(svm.SVC()).fit(ROWS, CLASSES).decision_function(NEW)
    logs = np.log(ours(specs.Svm(model="svm"), CLASSES, 4)[:, [0, 1, 3]])
    np.testing.assert_allclose(np.diff(logs), np.diff(scores), atol=0.01)
    linear = svm.SVR(kernel="linear", C=1 / (5 * ROWS.var())).fit(ROWS, NUMBERS)
    found = ours(specs.Svm(model="svm", kernel="linear"), NUMBERS, 0)
    np.testing.assert_allclose(found, linear.predict(NEW), atol=0.01)


def test_oversampling_keeps_every_row_and_evens_the_classes():
    rows = kind.oversampled(CLASSES, np.random.default_rng(0))
    assert set(rows) == set(range(150))
    assert len(set(np.unique(CLASSES[rows], return_counts=True)[1])) == 1


def test_min_max_scaling_and_neighbours_come_from_train_alone(tmp_path):
    train = examples(0)
    fit(spec_of("xavier_knn"), tmp_path, train, examples(1, noise=9)).save(tmp_path)
    with np.load(tmp_path / "weights.npz") as arrays:
        points = arrays["gender.0.points"]
    assert len(points) == len(train.utts)
    np.testing.assert_allclose([points.min(axis=0), 1 - points.max(axis=0)], 0, atol=1e-6)


def test_a_cap_holds_for_each_trait_by_itself():
    train = capped(examples(0), [TRAITS["gender"], TRAITS["age_group"]], 10, 0)
    for name in ("gender", "age_group"):
        truth = train.truth(TRAITS[name])
        assert set(np.bincount(truth[~np.isnan(truth)].astype(int))) == {10}


def test_crossed_targets_learn_only_where_both_are_known(tmp_path):
    train = examples(0)
    genders = dict(list(train.labels["gender"].items())[:100])
    train = replace(train, labels={**train.labels, "gender": genders})
    spec = spec_of("xavier_knn", crossed="true", targets="gender,age_group")
    fit(spec, tmp_path, train).save(tmp_path)
    with np.load(tmp_path / "weights.npz") as arrays:
        truth = arrays["gender x age_group.0.truth"]
    assert (len(truth), len(set(truth))) == (100, 8)


def test_an_rbm_learns_to_rebuild_its_data():
    torch.manual_seed(0)
    rows = torch.bernoulli(torch.full((4, 30), 0.5))[torch.randint(4, (128 * 600,))]
    layer = torch.nn.Linear(30, 16)
    before = fit_rbm(layer, rows[:128], is_gaussian=False)
    assert fit_rbm(layer, rows, is_gaussian=False) < before / 3


def test_words_are_opt_in_and_no_member_of_a_stack():
    assert "mullins_vote_words" not in resolve_settings(None, None, {"systems": "all"}).systems
    found = resolve_settings(None, None, {"systems": "mullins_vote_words,stacked"})
    assert list(found.system["stacked"].members) == ["baseline"]


def test_each_paper_is_a_group_and_a_preset_is_known():
    def chosen(systems, **more):
        return resolve_settings(None, None, {"systems": systems, **more})

    groups = "kuppusamy", "antwi", "mullins", "xavier"
    assert set(chosen("papers").systems) == {k for g in groups for k in chosen(g).systems}
    assert all(name.startswith(g) for g in groups for name in chosen(g).systems[1:])
    assert chosen("baseline", age_groups="Kuppusamy").age_groups[0] == "7to14"
    with pytest.raises(UserError, match="did you mean kuppusamy"):
        chosen("baseline", age_groups="kupusamy")
    with pytest.raises(UserError, match="only windows and towers give frames"):
        chosen("xavier_svm", **{"system.xavier_svm.inputs": "baseline.frames"})


def test_each_seed_reads_its_own_networks_frames():
    found = resolve_settings(None, None, {"systems": "kuppusamy_cnn_fusion", "seeds": "2"}).system
    for member in found["kuppusamy_cnn_fusion@2"].members:
        assert found[member].streams == ["kuppusamy_cnn@2.frames"]


def test_targets_of_two_groups_and_of_a_cross_that_lacks_a_trait(tmp_path):
    train = examples(0)
    traits = describe_traits({k: train.labels[k] for k in ("gender", "age")}, ["0to17", "18plus"])
    train = replace(train, labels=with_derived(train.labels, traits))
    fitting = Fitting(traits, train, train, tmp_path)
    found = learnable_targets(spec_of("mullins_vote"), fitting)
    assert [trait.name for trait in found] == ["gender", "age_group"]
    assert not learnable_targets(spec_of("antwi_joint_cnn", targets="gender,language"), fitting)


def test_a_system_that_needs_words_is_no_candidate():
    with pytest.raises(UserError, match="needs a transcript"):
        resolve_settings(None, None, dict.fromkeys(("systems", "candidates"), "mullins_vote_words"))
