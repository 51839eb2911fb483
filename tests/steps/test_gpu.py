"""Choosing a device, anywhere; and whole runs, where there is a GPU."""

import os
import sys

import numpy as np
import pytest
import torch

from job import run_job
from pyfeat.errors import UserError
from pynnet import Predictor
from pynnet.recipe.work import Work
from runner import gpu
from tests.helpers import ENVIRONMENT, QUICK, Recipe, cosines, random_encoder, sets

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


@pytest.mark.parametrize(
    ("wanted", "may_probe", "extractor_mb", "probe", "expected"),
    [
        ("auto", True, 4400, "print(80000)", ("cuda", 4)),
        ("auto", True, 4400, "print(7000)", ("cuda", 2)),
        ("auto", True, 8400, "print(7000)", ("cpu", 4)),
        ("auto", True, 800, "print(3000)", ("cpu", 4)),
        ("auto", True, 800, "raise RuntimeError('the driver is too old')", ("cpu", 4)),
        ("auto", False, 800, "print(80000)", ("cpu", 4)),
        ("cpu", True, 800, "print(80000)", ("cpu", 4)),
        ("cuda:1", True, 800, "print(2000)", ("cuda:1", 1)),
        ("cuda", False, 800, "raise RuntimeError('a login node')", ("cuda", 4)),
    ],
)
def test_a_gpu_is_chosen_only_if_it_works_and_has_room(
    monkeypatch, wanted, may_probe, extractor_mb, probe, expected
):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(gpu.shutil, "which", str)
    monkeypatch.setattr(gpu, "_PROBE", probe)
    assert gpu.choose_device(wanted, may_probe, extractor_mb) == expected


def test_a_full_gpu_is_not_taken_for_a_damaged_model(monkeypatch, tmp_path):
    def main(_):
        try:
            raise torch.OutOfMemoryError
        except RuntimeError:
            raise UserError("it is damaged") from None

    monkeypatch.setattr(sys, "argv", ["", str(tmp_path), "", "1", "1", "1", "", "0"])
    with pytest.raises(SystemExit, match="GPU is out of memory"):
        run_job(main)


def test_a_gpu_that_is_asked_for_and_absent_fails(copy):
    failed = copy.run("--stage", 4, *sets("device=cuda"), status=1)
    assert "finds no GPU" in failed.stderr


def ivectors(recipe):
    return np.array(list(Work(recipe.work).stream("ivector", "test").values()))


@pytest.fixture
def visible_gpu(monkeypatch):
    visible = os.environ.get("CUDA_VISIBLE_DEVICES", "0")
    monkeypatch.setitem(ENVIRONMENT, "CUDA_VISIBLE_DEVICES", visible)


@needs_gpu
def test_the_processors_model_gives_the_same_ivectors_on_a_gpu(copy, finished, visible_gpu):
    copy.run("--stage", 4, "--stop-stage", 4, *sets("device=cuda"))
    assert cosines(ivectors(copy), ivectors(finished)).min() > 0.9999


@needs_gpu
def test_what_a_gpu_has_trained_answers_alike_on_the_processor(corpus, tmp_path, visible_gpu):
    recipe, encoder = Recipe(tmp_path / "work"), random_encoder(tmp_path / "whisper", "whisper")
    changes = sets(f"encoder.model={encoder}", "system.crnn_gender.training.epochs=2")
    changes += sets("systems=ivector_dnn_age,crnn_gender,encoder_kernel", "device=cuda")
    recipe.run("--corpus", corpus, *QUICK, *changes)
    answers, on_gpu = Work(recipe.work).answers("best", "test"), ivectors(recipe)
    rows = Predictor(recipe.exp / "model").predict(corpus / f"{k}.wav" for k in answers.speakers)
    np.testing.assert_allclose([row["age"] for row in rows], answers.estimates["age"], atol=0.05)
    females = answers.estimates["gender"][:, 0]
    np.testing.assert_allclose([row["p_female"] for row in rows], females, atol=0.011)
    recipe.run("--stage", 4, "--stop-stage", 4, *sets("device=cpu"))
    assert cosines(ivectors(recipe), on_gpu).min() > 0.9999
