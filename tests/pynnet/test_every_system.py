"""One test for every file in conf/systems/, with its own layers but no download."""

import shutil
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from pynnet.recipe.locations import CONF
from pynnet.recipe.settings import resolve_settings
from pynnet.scoring.metrics import selection_error
from pynnet.systems.panel import Panel
from pynnet.systems.system import System
from tests.pynnet.toys import examples, fit

UNTRAINED = {
    "system.whisper_tuned.branches.logmel": "[{whisper: 1, width: 32}, {pool: statistics}]",
    "system.whisper_tuned.training.learning_rate": "0.005",
}
SPECS = resolve_settings(None, None, {"systems": "all", **UNTRAINED}).system
SHORT = {"epochs": 5, "batch_size": 8, "plateau": None, "averaging": 0.3}


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    """Fits and saves a system, after those that it reads, and gives its answers for each set."""
    folder, parts = (
        tmp_path_factory.mktemp("systems"),
        [examples(0), examples(1, 32), examples(2, 32)],
    )

    @cache
    def fitted(name):
        spec = SPECS[name]
        if spec.kind == "network":
            spec = spec.model_copy(update={"training": spec.training.model_copy(update=SHORT)})
        train, dev, test = (
            replace(part, answers={source: fitted(source)[index] for source in spec.sources})
            for index, part in enumerate(parts)
        )
        system = fit(spec, folder / "scratch", train, dev)
        shutil.rmtree(folder / "scratch", ignore_errors=True)
        system.save(folder / name)
        return [system.predict(part) for part in (train, dev, test)]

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
    "name", ["ivector_dnn_gender_age", "bilstm_gender_age", "joint_linear_group", "whisper_tuned"]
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
