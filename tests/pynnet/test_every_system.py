"""One test for every file in conf/systems/, with its layers narrowed and no download."""

import shutil
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from pynnet.recipe.locations import CONF
from pynnet.recipe.resolving import resolve_settings
from pynnet.scoring.metrics import selection_error
from pynnet.systems.panel import Panel
from pynnet.systems.stream_names import FRAMES, published_stream
from pynnet.systems.system import System
from tests.pynnet.toys import examples, fit

SPECS = resolve_settings(None, None, {"systems": "all,optional"}).system
SHORT = {"epochs": 5, "batch_size": 8, "plateau": None, "averaging": 0.3}
LIMITS = {"dense": 96, "conv": 32, "bilstm": 24, "filters": 16, "width": 32, "trees": 10}


def narrow(values):
    if isinstance(values, list):
        return list(map(narrow, values))
    if not isinstance(values, dict):
        return values
    limited = {k: min(v, LIMITS[k]) if k in LIMITS else narrow(v) for k, v in values.items()}
    return limited | ({"pretrained": None} if "pretrained" in values else {})


def quick(spec):
    values = narrow(spec.model_dump())
    if plan := values.get("training"):
        plan |= SHORT | {"learning_rate": 0.005 if plan["optimiser"] == "adam" else 0.02}
        plan["epochs"] = plan["patience"] = 15 if values.get("windows") else SHORT["epochs"]
    return type(spec)(**values)


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    """Fits and saves a system, after those that it reads, and gives its answers for each set."""
    folder, parts = (
        tmp_path_factory.mktemp("systems"),
        [examples(0), examples(1, 32), examples(2, 32)],
    )

    @cache
    def fitted(name):
        spec = quick(SPECS[name])
        train, dev, test = (
            replace(part, answers={source: fitted(source)[index] for source in spec.sources})
            for index, part in enumerate(parts)
        )
        system = fit(spec, folder / "scratch", train, dev)
        shutil.rmtree(folder / "scratch", ignore_errors=True)
        system.save(folder / name)
        answers = [system.predict(part) for part in (train, dev, test)]
        for part, found in zip(parts, answers, strict=True):
            frames = np.float32(found.get(FRAMES, []))
            part.streams[published_stream(name)] = dict(zip(part.utts, frames, strict=False))
        return answers

    return fitted, folder, parts[2]


@pytest.mark.parametrize("name", sorted(path.stem for path in (CONF / "systems").glob("*.yaml")))
def test_it_learns_saves_loads_and_ignores_its_batch(name, fitted):
    answers_of, folder, test = fitted
    estimates, loaded = answers_of(name)[2], Panel(folder, [name])
    again, alone = (loaded.predict(e)[name] for e in (test, replace(test, utts=test.utts[-1:])))
    own = np.isin(test.utts, test.labelled_as(SPECS[name].speakers).utts)
    assert estimates
    for trait in loaded.systems[name].traits:
        rows = estimates[trait.name]
        error = selection_error(trait, rows[own], test.truth(trait)[own])
        assert error < (0.3 if trait.classes else 2)  # a constant answer: 0.5 or more, and 5
        np.testing.assert_array_equal(again[trait.name], rows)
        np.testing.assert_allclose(alone[trait.name][0], rows[-1], atol=0.011)
        if trait.classes:
            np.testing.assert_allclose(rows.sum(axis=1), 1, atol=1e-5)


@pytest.mark.parametrize(
    "name",
    [
        "ivector_dnn_gender_age",
        "bilstm_gender_age",
        "joint_linear_group",
        "whisper_tuned",
        "kuppusamy_joint",
        "antwi_joint_cnn",
        "mullins_cnn",
    ],
)
def test_its_onnx_graph_gives_the_same_answers(name, fitted, tmp_path):
    answers_of, folder, test = fitted
    expected = answers_of(name)[2]
    System.load(folder / name).save(tmp_path, as_onnx=True)
    assert (tmp_path / "network.onnx").exists()
    exported = System.load(tmp_path)
    for count in (1, len(test.utts)):
        for trait, rows in exported.predict(replace(test, utts=test.utts[:count])).items():
            np.testing.assert_allclose(rows, expected[trait][:count], atol=0.011)
