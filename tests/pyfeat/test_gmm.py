from itertools import pairwise

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

from pyfeat.checkpoints import Checkpoints
from pyfeat.device import Device
from pyfeat.gmm.models import DiagGmm, FullGmm
from pyfeat.gmm.scoring import DiagScorer, FullScorer
from pyfeat.gmm.training import TrainingFrames, train_ubm
from pyfeat.gmm.updates import diag_sums, diag_update, full_sums, full_update
from pyfeat.kaldi.models import read_gmm, write_gmm


def random_full_gmm(rng, gaussians, dim):
    roots = rng.normal(size=(gaussians, dim, dim))
    covariances = roots @ roots.mT / dim + np.eye(dim)
    return FullGmm.of(
        rng.dirichlet([9] * gaussians), rng.normal(0, 2, (gaussians, dim)), covariances
    )


def log_joint(gmm, frames):
    parts = zip(gmm.weights, gmm.means, gmm.full().covariances, strict=True)
    return np.column_stack(
        [np.log(w) + multivariate_normal(m, c).logpdf(frames) for w, m, c in parts]
    )


def dense(posteriors, shape):
    matrix = np.zeros(shape)
    matrix[posteriors.frames, posteriors.gaussians] = posteriors.values
    return matrix


def clustered_frames(seed=0):
    rng = np.random.default_rng(seed)
    centres, mixing = rng.normal(0, 3, (40, 5)), rng.normal(size=(5, 5))
    draw = {
        str(i): centres[rng.integers(40, size=300)] + rng.normal(size=(300, 5)) @ mixing
        for i in range(60)
    }
    return TrainingFrames.of({key: frames.astype(np.float32) for key, frames in draw.items()})


def train(folder, device, gaussians=16, full=True):
    checkpoints = Checkpoints(folder, write_gmm, read_gmm)
    return train_ubm(
        clustered_frames(), gaussians, full, 0, device, checkpoints
    ), checkpoints.history


def test_full_posteriors_follow_kaldis_rule(cpu):
    rng = np.random.default_rng(0)
    gmm, frames = random_full_gmm(rng, 50, 6), rng.normal(0, 2, (400, 6)).astype(np.float32)
    selected = np.argsort(np.argsort(-log_joint(gmm.diagonal(), frames))) < 20
    joint = np.where(selected, log_joint(gmm, frames), -np.inf)
    expected = np.exp(joint - logsumexp(joint, axis=1, keepdims=True))
    expected[expected < 0.025] = 0
    expected /= expected.sum(axis=1, keepdims=True)
    found = dense(FullScorer(gmm, cpu).posteriors(frames), expected.shape)
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_only_the_best_twenty_of_many_near_gaussians_are_kept(cpu):
    gmm = DiagGmm.of(np.full(30, 1 / 30), np.linspace(0, 0.5, 30)[:, None], np.ones((30, 1)))
    found = dense(DiagScorer(gmm, cpu).posteriors(np.array([[-1], [2]], np.float32)), (2, 30))
    assert np.flatnonzero(found[0]).tolist() == list(range(20))
    assert np.flatnonzero(found[1]).tolist() == list(range(10, 30))
    np.testing.assert_allclose(found.sum(axis=1), 1, rtol=1e-6)


def test_a_full_iteration_is_the_textbook_one(cpu):
    rng = np.random.default_rng(1)
    gmm, frames = random_full_gmm(rng, 4, 3), rng.normal(0, 3, (9000, 3)).astype(np.float32)
    joint = log_joint(gmm, frames)
    posteriors = np.exp(joint - logsumexp(joint, axis=1, keepdims=True))
    updated, objective = full_update(gmm, full_sums(gmm, np.array_split(frames, 3), cpu))
    assert objective == pytest.approx(logsumexp(joint, axis=1).mean(), rel=1e-5)
    for weights, mean, covariance in zip(
        posteriors.T, updated.means, updated.covariances, strict=True
    ):
        np.testing.assert_allclose(mean, np.average(frames, axis=0, weights=weights), atol=2e-3)
        np.testing.assert_allclose(
            covariance, np.cov(frames.T, aweights=weights, bias=True), atol=5e-3
        )


def test_every_objective_rises_and_the_size_is_the_one_asked_for(tmp_path, cpu):
    gmm, history = train(tmp_path, cpu, gaussians=15)
    assert isinstance(gmm, FullGmm)
    assert len(gmm.weights) == 15
    assert [row["phase"] for row in history] == [1] * 20 + [2] * 4 + [3] * 4
    for before, after in pairwise(history):
        assert before["phase"] != after["phase"] or after["objective"] > before["objective"]


def test_threads_do_not_change_the_model(tmp_path):
    one, three = (train(tmp_path / str(n), Device(threads=n))[0] for n in (1, 3))
    np.testing.assert_array_equal(one.precisions, three.precisions)


@pytest.mark.parametrize("last", [3, 22, 26])
def test_resuming_gives_the_same_model(tmp_path, cpu, last):
    def write_until_killed(path, gmm):
        if int(path.stem) > last:
            raise KeyboardInterrupt
        write_gmm(path, gmm)

    with pytest.raises(KeyboardInterrupt):
        train_ubm(
            clustered_frames(),
            16,
            True,
            0,
            cpu,
            Checkpoints(tmp_path, write_until_killed, read_gmm),
        )
    (resumed, history), (whole, whole_history) = (
        train(tmp_path, cpu),
        train(tmp_path / "whole", cpu),
    )
    assert history == whole_history
    np.testing.assert_array_equal(resumed.linear, whole.linear)


def test_constant_frames_and_starved_gaussians_stay_finite(cpu):
    gmm = DiagGmm.of(np.full(2, 0.5), np.array([[0.0, 0], [500, 500]]), np.ones((2, 2)))
    updated, objective = diag_update(gmm, diag_sums(gmm, [np.zeros((200, 2), np.float32)], cpu))
    assert np.isfinite(objective)
    np.testing.assert_allclose(updated.variances, [[1e-3, 1e-3], [1, 1]], rtol=1e-5)
    np.testing.assert_allclose(updated.means[1], 500)
