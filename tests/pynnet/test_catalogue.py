import pytest

from pyfeat.errors import UserError
from pynnet.recipe.resolving import resolve_settings


def chosen(systems, **changes):
    return resolve_settings(None, None, {"systems": systems, **changes})


def test_a_system_brings_what_it_reads_and_waits_for_it():
    found = chosen("crnn_distilled", **{"system.crnn_distilled.stage": "5"})
    assert found.systems == ["baseline", "ivector_dnn_group", "crnn_distilled"]
    assert [spec.stage for spec in found.system.values()] == [5, 6, 6]


def test_the_thesis_is_a_group_whose_search_sees_the_single_systems_for_everyone():
    found = chosen("thesis")
    assert len(found.systems) == 28
    members = set(found.system["ensemble_searched"].members)
    assert {"baseline", "crnn_gender"} < members
    assert not members & {"ensemble_group", "crnn_distilled_male"}


def test_each_seed_has_its_own_teachers_and_members():
    found = chosen("crnn_distilled,ensemble_searched", seeds="2")
    assert found.system["crnn_distilled@2"].sources == ["ivector_dnn_group@2"]
    assert found.system["ensemble_searched@2"].sources == [
        "baseline",
        "ivector_dnn_group@2",
        "crnn_distilled@2",
    ]
    assert "crnn_distilled@2" not in found.systems


@pytest.mark.parametrize(
    ("system", "key", "value", "message"),
    [
        ("ivector_dnn_group", "training.teacher", "crnn_distilled", "in a circle"),
        ("crnn_distilled", "training.teacher", "nobody", "unknown system nobody"),
        ("crnn_gender", "branches.mfcc", "[{bilstm: 8}]", "needs an attention or pool layer"),
        ("crnn_gender", "branches.mfcc", "[{lstm: 8}]", "one of the keys dense, conv"),
        ("joint_dnn_gender", "branches.ivector", "[{bilstm: 8}]", "only dense layers"),
        ("ensemble_group", "rule", "hard_gate", "need a gate"),
        ("ensemble_female", "ties", "baseline", "member of a vote"),
    ],
)
def test_a_wrong_system_is_named(system, key, value, message):
    with pytest.raises(UserError, match=message):
        chosen(system, **{f"system.{system}.{key}": value})
