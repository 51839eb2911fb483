"""Ages known only as a band, as Common Voice gives them."""

import numpy as np
import pytest

from pyfeat.corpus.commonvoice import read_language
from pyfeat.corpus.datadir import read_data_dir, write_data_dir
from pyfeat.corpus.traits import Band, describe_traits, label_parser, with_derived
from pynnet.systems.contract import Examples


@pytest.mark.parametrize("text", ["20to29", "20-29", "20 \u2013 29"])
def test_spellings(text):
    assert label_parser("age")(text) == Band(20, 29) != 24.5


def test_a_band_has_a_class_only_if_all_of_it_lies_there():
    labels = {"age": {"teen": Band(13, 19), "adult": Band(20, 29), "child": 7.0}}
    traits = describe_traits(labels, ["0to12", "13to17", "18plus"])
    assert with_derived(labels, traits)["minor"] == {"adult": "no", "child": "yes"}
    assert traits["minor"].whole_years


def test_an_estimate_inside_a_band_is_no_error():
    labels = {"age": dict.fromkeys("abc", Band(20, 29))}
    age, estimates = describe_traits(labels, [])["age"], np.array([21, 33, np.nan])
    assert Examples("abc", {}, labels=labels).truth_near(age, estimates).tolist() == [21, 29, 24.5]


def test_common_voice_is_read_and_its_bands_are_stored(mini_corpus, tmp_path):
    data = read_language(mini_corpus.parent / "commonvoice-mini/et", per_speaker=1)
    assert len(data.speakers) == len(set(data.speakers.values())) > 10
    assert Band(20, 29) in data.labels["age"].values()
    write_data_dir(tmp_path, data)
    assert read_data_dir(tmp_path, ["gender", "age"]).labels == data.labels
