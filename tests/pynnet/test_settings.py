import json
import re

import pytest

from pyfeat.errors import UserError
from pynnet.recipe.choices import Choices
from pynnet.recipe.resolving import resolve_settings
from pynnet.systems.system import Description
from tests.helpers import ROOT


def test_the_default_front_end_is_the_thesiss():
    found = resolve_settings(None, None, {}).frontend
    assert (found.first, found.coefficients, found.mel_bands, found.high_hz) == ("c1", 20, 23, 3700)


def test_set_beats_the_recipe_which_beats_the_defaults(tmp_path):
    (tmp_path / "recipe.yaml").write_text("ubm: {gaussians: 4, covariance: full}\ncorpus: audio\n")
    (tmp_path / "systems").mkdir()
    (tmp_path / "systems" / "own.yaml").write_text(
        "{kind: linear, inputs: [ivector], targets: [age]}"
    )
    changes = {"ubm.gaussians": "9", "age_groups": "9-12, 13-14,15-19", "systems": "own"}
    found = resolve_settings(tmp_path, None, changes | {"frontend.cmn": "True"})
    assert (found.ubm.gaussians, found.ubm.covariance, found.ivector.passes) == (9, "full", 5)
    assert found.age_groups == ["9to12", "13to14", "15to19"]
    assert found.systems == ["baseline", "own"]
    assert found.corpus == tmp_path / "audio"
    assert found.frontend.cmn


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("ubm.gausians", "4", "did you mean gaussians"),
        ("ubm.gaussians", "many", "ubm.gaussians=many"),
        ("ubm", "4", "group of settings"),
        ("ivector.dim", "0", "ivector.dim=0"),
        ("ivector.kaldi_file", "final.ie", "its own UBM"),
        ("frontend.preset", "kaldy", "did you mean kaldi"),
        ("frontend.high_hz", "9000", "half of sample_rate"),
        ("systems", "ivector_dnn_gendre", "did you mean ivector_dnn_gender"),
        ("system.ivector_dnn_age.training.epoch", "4", "did you mean epochs"),
        ("age_groups", "[9-12", "brackets"),
        ("traits", "../x", "single words"),
        ("gaussians", "4", "did you mean ubm.gaussians"),
        ("splitby", "family", "did you mean split_by"),
        ("layout.patern", "x", "did you mean pattern"),
        ("channel", "0", "number from 1"),
        ("features.mfcc", "a.scp", "none of voxage's own"),
        ("system.baseline.inputs", "xvector", "set features.xvector="),
        ("system.voice_kernel.inputs", "prosodi", "did you mean prosody"),
        ("card", "[" * 999 + "]" * 999, "nested deeper"),
        ("a." * 99, "1", "nested deeper"),
    ],
)
def test_a_wrong_setting_is_named(key, value, message):
    with pytest.raises(UserError, match=message):
        resolve_settings(None, None, {key: value})


def test_choices_add_up_can_be_forgotten_and_show_no_paths():
    first = Choices(recipe="demo").updated("/some/where", [("seed", "1"), ("ivector.dim", "9")])
    second = first.updated(None, [("seed", ""), ("ubm.kaldi_file", "final.dubm")])
    assert second.command() == (
        "./run.sh --recipe demo --corpus PATH --work DIR "
        "--set ivector.dim=9 --set ubm.kaldi_file=PATH"
    )


@pytest.mark.parametrize(
    ("changes", "kept"), [({}, True), ({"systems": "all"}, True), ({"systems": "thesis"}, False)]
)
def test_a_work_folder_of_format_1_keeps_its_systems(tmp_path, changes, kept):
    stored = ["baseline", "ivector_dnn_gender", "ivector_dnn_age"]
    (tmp_path / "exp").mkdir()
    (tmp_path / "exp/settings.json").write_text(json.dumps({"systems": stored}))
    old = {"format_version": 1, "recipe": "demo", "corpus": None, "changes": changes}
    (tmp_path / "work.json").write_text(json.dumps(old))
    assert (Choices.read(tmp_path).settings().systems == stored) == kept


def test_the_systems_of_format_1_keep_their_fingerprints():
    """Or a work folder of that format would train them all again."""
    folder = ROOT / "tests/data/model_format_1/systems"
    for name in ("baseline", "ivector_dnn_age"):
        stored = json.loads((folder / name / "system.json").read_text())["spec"]
        assert Description.read(folder / name).spec.model_dump(mode="json") == stored


def test_a_recipes_values_stay_as_they_were_typed(tmp_path):
    (tmp_path / "recipe.yaml").write_text(
        "leave_out: [010, 12]\nlayout.only: {language: no}\n"
        "layout.values.age: {7.10: 7;10, 0: null}\n"
    )
    found = resolve_settings(tmp_path, None, {"layout.pattern": "{speaker}-*.wav"})
    assert found.leave_out == ["010", "12"]
    assert found.layout.only == {"language": ["no"]}
    assert found.layout.values == {"age": {"7.10": "7;10", "0": None}}
    assert (found.importer, found.layout.pattern) == ("table", ["{speaker}-*.wav"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 1\nseed: 2\n", "seed is set twice"),
        ("layout.pattern: {speaker}-*.wav\n", "quotes around a pattern"),
        ("card: &a [*a]\n", "nested deeper"),
        (
            "a0: &a0 [1]\n" + "".join(f"a{k + 1}: &a{k + 1} [{f'*a{k},' * 9}]\n" for k in range(9)),
            "limit",
        ),
        ("card: !!python/object/apply:os.getcwd []\n", "not valid YAML"),
    ],
)
def test_a_recipe_that_cannot_be_followed_says_why(tmp_path, text, message):
    (tmp_path / "recipe.yaml").write_text(text)
    with pytest.raises(UserError, match=message):
        resolve_settings(tmp_path, None, {})


def test_every_example_in_a_new_recipe_is_a_setting(tmp_path):
    lines = re.findall(r"(?m)^# ([\w.]+: .*)", (ROOT / "conf/new_recipe.yaml").read_text())
    (tmp_path / "recipe.yaml").write_text("\n".join(lines))
    found = resolve_settings(tmp_path, None, {})
    assert found.layout.values["gender"] == {"0": "m", "1": "f"}
    assert found.features == {"xvector": [tmp_path / "xvector.scp"]}
