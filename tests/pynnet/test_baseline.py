import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from pynnet.systems import linear
from pynnet.systems.arrays import length_normalised
from tests.pynnet.toys import TRAITS, examples, fit, spec_of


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
