from itertools import pairwise

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal

from pyfeat.checkpoints import Checkpoints
from pyfeat.device import Device
from pyfeat.errors import UserError
from pyfeat.gmm.models import DiagGmm
from pyfeat.gmm.moments import Moments
from pyfeat.gmm.training import TrainingFrames, train_ubm
from pyfeat.ivector import sizes
from pyfeat.ivector.extractor import Estimator
from pyfeat.ivector.packed import Factors, Packing
from pyfeat.ivector.statistics import Collector
from pyfeat.ivector.training import first_extractor, train_extractor
from pyfeat.kaldi.models import read_extractor, read_gmm, write_extractor, write_gmm
from tests.helpers import cosines


def speakers_frames(utterances=300, frames=80, gaussians=8, dim=10):
    """Clusters that each utterance shifts along a few shared directions. The last is rare."""
    rng = np.random.default_rng(0)
    centres, directions = rng.normal(0, 9, (gaussians, dim)), rng.normal(size=(gaussians, dim, 5))
    made = {}
    for index in range(utterances):
        picks = rng.integers(gaussians - (index > 11), size=frames)
        means = centres + directions @ rng.normal(size=5)
        made[str(index)] = (means[picks] + rng.normal(size=(frames, dim))).astype(np.float32)
    return made, DiagGmm.of(
        np.full(gaussians, 1 / gaussians), centres, np.full((gaussians, dim), 6.0)
    )


def train(folder, device, frames, ubm, dim=60, passes=6):
    moments = Moments.zeros(*ubm.linear.shape)
    statistics = dict(enumerate(Collector(ubm, device).statistics(frames.values(), moments)))
    checkpoints = Checkpoints(folder, write_extractor, read_extractor)
    extractor = train_extractor(ubm, statistics, moments, dim, passes, 0, device, checkpoints)
    ivectors = np.array(list(Estimator(extractor, device).ivectors(statistics.values())))
    return ivectors, [row["objective"] for row in checkpoints.history]


@given(st.integers(1, 130), st.integers(1, 3), st.integers(0, 99))
def test_packed_algebra_agrees_with_lapack(cpu, dim, count, seed):
    rng = np.random.default_rng(seed)
    roots, sides = rng.normal(size=(count, dim, dim)), rng.normal(size=(count, 2, dim))
    matrices = roots @ roots.mT + np.eye(dim)
    packing = Packing(dim)
    packed, unpacked = cpu.empty(count, packing.size), cpu.empty(count, dim, dim)
    packing.pack(matrices, packed)
    packing.unpack(packed, unpacked)
    np.testing.assert_allclose(unpacked, matrices, rtol=1e-6)
    factors, inverse = Factors(packed, packing, cpu), np.linalg.inv(matrices)
    assert factors.log_determinant() == pytest.approx(
        np.linalg.slogdet(matrices)[1].sum(), abs=1e-2
    )
    np.testing.assert_allclose(factors.solve(cpu.put(sides)), sides @ inverse, atol=2e-4)
    np.testing.assert_allclose(factors.inverse(), inverse, atol=5e-5)


def test_the_objective_is_the_likelihood_of_the_frames(tmp_path, cpu):
    rng = np.random.default_rng(2)
    ubm = DiagGmm.of(np.ones(1), np.array([[3.0, -2]]), np.array([[2.0, 5]]))
    frames = rng.normal(size=(7, 2)).astype(np.float32)
    stacked = np.tile(first_extractor(ubm, 3, 0).projections[0], (7, 1)).astype(np.float64)
    joint = multivariate_normal(100 * stacked[:, 0], stacked @ stacked.T + np.diag([2.0, 5] * 7))
    _, (objective,) = train(tmp_path, cpu, {"only": frames}, ubm, dim=3, passes=1)
    assert objective == pytest.approx(joint.logpdf(frames.ravel()) / 7, rel=1e-5)


def test_the_objective_rises_although_a_gaussian_has_fewer_utterances_than_dimensions(
    tmp_path, cpu
):
    ivectors, objectives = train(tmp_path, cpu, *speakers_frames())
    assert all(after > before for before, after in pairwise(objectives))
    assert np.abs(ivectors.mean(axis=0)).max() < 0.1


def test_resuming_and_threads_change_nothing(tmp_path, cpu):
    frames, ubm = speakers_frames()
    train(tmp_path, Device(threads=3), frames, ubm, passes=2)
    resumed, _ = train(tmp_path, Device(threads=1), frames, ubm)
    np.testing.assert_array_equal(resumed, train(tmp_path / "whole", cpu, frames, ubm)[0])


def test_an_ivector_does_not_depend_on_its_batch_or_on_blocks(cpu):
    frames, ubm = speakers_frames()
    long = np.tile(frames["0"], (1000, 1))
    alone, _, repeated = Collector(ubm, cpu).statistics([frames["0"], frames["1"], long])
    np.testing.assert_allclose(repeated[:, 1:], 1000 * alone[:, 1:], rtol=2e-3, atol=1)
    estimator = Estimator(first_extractor(ubm, 20, 0), cpu)
    together = list(estimator.ivectors(Collector(ubm, cpu).statistics(list(frames.values())[::-1])))
    np.testing.assert_allclose(together[-1], next(estimator.ivectors([alone])), atol=1e-5)


@pytest.mark.parametrize("name", ["cpu", "cuda"])
def test_torch_runs_the_same_code_to_the_same_result(name, tmp_path, cpu, monkeypatch):
    if name == "cuda" and not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    frames, _ = speakers_frames()

    def pipeline(folder, device):
        checkpoints = Checkpoints(folder / "ubm", write_gmm, read_gmm)
        ubm = train_ubm(TrainingFrames.of(frames), 8, True, 0, device, checkpoints)
        return train(folder, device, frames, ubm, passes=3)[0], train(
            folder / "d", device, frames, ubm.diagonal()
        )[0]

    expected = pipeline(tmp_path / "numpy", cpu)
    # As on a GPU, numpy must not be handed a tensor.
    monkeypatch.setattr(torch.Tensor, "__array__", lambda *_, **__: pytest.fail("left the device"))
    for found, wanted in zip(
        pipeline(tmp_path / "torch", Device(name, 1, torch)), expected, strict=True
    ):
        assert np.median(cosines(found @ found.T, wanted @ wanted.T)) > 0.999


def test_sizes_follow_the_corpus(caplog):
    assert [sizes.choose_gaussians(None, n) for n in (500, 600_000, 10**8)] == [1, 256, 2048]
    assert sizes.choose_dim(None, 1200, 256, 60) == 600
    assert not caplog.text
    assert sizes.choose_dim(None, 200, 256, 60) == 100
    assert "100 dimensions" in caplog.text


def test_sizes_that_cannot_work_are_refused_with_ones_that_can():
    with pytest.raises(UserError, match=r"too few for 1024 Gaussians.*ubm.gaussians=2 "):
        sizes.choose_gaussians(1024, 6000)
    with pytest.raises(UserError, match=r"200 training utterances.*ivector.dim=100"):
        sizes.choose_dim(600, 200, 256, 60)
    with pytest.raises(UserError, match=r"2.0 GB is free.*ubm.gaussians=512.*ivector.dim=300"):
        sizes.require_memory((2048, 60, 600), 2 * 10**9, training=True)
    sizes.require_memory((2048, 60, 600), 5 * 10**9, training=True)


@pytest.mark.parametrize("xp", [np, torch])
def test_an_utterance_that_touches_few_gaussians_gets_the_same_ivector(xp):
    rng, device = np.random.default_rng(0), Device(xp=xp)
    means = 3 * rng.standard_normal((100, 6))
    ubm = DiagGmm.of(np.full(100, 0.01), means, np.ones_like(means) / 9)
    few, all_of_them = Collector(ubm, device).statistics(map(np.float32, [means[1::3], means]))
    assert len(few) < 40 < len(all_of_them)
    estimator = Estimator(first_extractor(ubm, 20, 0), device)
    few[:, 2:] += 1
    alone, together = (next(estimator.ivectors(each)) for each in ([few], [few, all_of_them]))
    np.testing.assert_allclose(alone, together, rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize("xp", [np, torch])
@pytest.mark.parametrize(("frames", "spread"), [(200, 0.035), (5000, 0.1), (5000, 0.035)])
def test_long_or_steady_sounds_on_few_gaussians_train_in_float32(tmp_path, xp, frames, spread):
    """Each settles some dimensions sharply, and leaves the rest to the prior."""
    rng = np.random.default_rng(0)
    centres, directions = rng.normal(0, 9, (8, 20)), rng.normal(0, spread / 2, (8, 20, 3))
    ubm = DiagGmm.of(np.full(8, 1 / 8), centres, np.full_like(centres, 2 * spread**2))
    sounds = {}
    for index in range(120):
        means = (centres + directions @ rng.normal(size=3))[rng.choice(rng.choice(8, 2), frames)]
        sounds[index] = np.float32(means + rng.normal(0, spread, means.shape))
    _, objectives = train(tmp_path, Device(xp=xp), sounds, ubm, passes=4)
    entropy = multivariate_normal(cov=spread**2 * np.eye(20)).entropy()
    assert objectives[-1] == pytest.approx(-entropy, abs=0.3)
