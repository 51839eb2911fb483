from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyfeat.corpus.datadir import DataDir, read_corpus, read_data_dir, write_data_dir
from pyfeat.corpus.sets import complete_sets
from pyfeat.corpus.traits import describe_traits, parse_groups, with_derived
from pyfeat.errors import UserError
from pyfeat.tsv import read_tsv, write_tsv

TRAITS = ["gender", "age"]
GROUPS = ["0to8", "9to12", "13to17", "18plus"]
CLEAN = {
    "wav.scp": "a-1 my audio/a1.wav\na-2 my audio/a2.wav\nb-1 /b1.wav\n",
    "utt2spk": "a-1 a\na-2 a\nb-1 b\n",
    "spk2gender": "a f\nb m\n",
    "spk2age": "a 7.5\nb 30\n",
}


def read(folder, **changes):
    for name, text in (CLEAN | changes).items():
        (folder / name).write_bytes(text.encode())
    return read_data_dir(folder, TRAITS, [folder])


def people(rows):
    """One utterance for each (gender, age)."""
    speakers = {f"s{index:03}-1": f"s{index:03}" for index in range(len(rows))}
    labels = {
        t: {utt: row[i] for utt, row in zip(speakers, rows, strict=True)}
        for i, t in enumerate(TRAITS)
    }
    return DataDir(speakers, {utt: f"/{utt}.wav" for utt in speakers}, {}, labels)


def test_a_clean_directory(tmp_path):
    data = read(tmp_path)
    assert data.labels["age"] == {"a-1": 7.5, "a-2": 7.5, "b-1": 30}
    assert data.labels["gender"] == {"a-1": "f", "a-2": "f", "b-1": "m"}
    assert data.clip("a-2").source == f"{tmp_path}/my audio/a2.wav"


@pytest.mark.parametrize(
    "changes",
    [
        {name: "\ufeff" + text.replace("\n", "\r\n") for name, text in CLEAN.items()},
        {name: text.replace("\n", "\r") for name, text in CLEAN.items()},
        {name: "\n \n" + "\n\n".join(text.splitlines()[::-1]) for name, text in CLEAN.items()},
        {"spk2gender": " a\tFemale \nb\u00a0BOY\n", "spk2age": "a  7,5\nb 30.0\nb 30\n"},
        {"spk2gender": "a f\nb m\nabsent f\n"},
    ],
)
def test_tables_as_people_save_them_read_the_same(tmp_path, changes):
    assert read(tmp_path, **changes) == read(tmp_path)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"spk2gender": "a 0\nb 1\n"}, "spk2gender, line 1.*m or f"),
        ({"spk2gender": "a,f\nb,m\n"}, "line 1.*comma"),
        ({"spk2gender": "speaker gender\na f\nb m\n"}, "line 1.*speaker gender"),
        ({"spk2gender": "A f\nB m\n"}, "has A, B, unknown to utt2spk"),
        ({"spk2age": "a 7\nb 1962\n"}, "spk2age, line 2"),
        ({"spk2age": "a 7;16\nb 9\n"}, "spk2age, line 1"),
        ({"spk2age": "a 7\nb 9\na 8\n"}, "line 3.*another value"),
        ({"utt2spk": "a-1 a\na-2 a x\nb-1 b\n"}, "line 2.*two columns"),
        ({"wav.scp": CLEAN["wav.scp"] + "a-1 other.wav\n"}, "wav.scp, line 4.*another value"),
        ({"utt2spk": "a-1 a\nb-1 b\n"}, "wav.scp has a-2"),
        ({"segments": "a-1 a-1 2 1\n"}, "line 1.*end must follow"),
    ],
)
def test_what_is_unclear_is_named(tmp_path, changes, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, **changes)


def test_unknown_labels_are_no_class_and_lose_no_speaker(tmp_path):
    data = read(tmp_path, spk2gender="a N/A\nb\n", spk2age="a 7\n")
    assert data.labels == {"gender": {}, "age": {"a-1": 7, "a-2": 7}}
    assert len(data.speakers) == 3


def test_directories_come_back_as_written(tmp_path):
    segments = "a-1 r 0 1.25\na-2 r 1.25 -1\nb-1 q 0 2\n"
    data = read(
        tmp_path, utt2age="a-2 8.25\n", segments=segments, **{"wav.scp": "r r.wav\nq cat q |\n"}
    )
    write_data_dir(tmp_path / "out", data)
    assert read_data_dir(tmp_path / "out", TRAITS) == data
    assert (tmp_path / "out" / "spk2utt").read_text() == "a a-1 a-2\nb b-1\n"
    assert data.labels["age"] == {"a-1": 7.5, "a-2": 8.25, "b-1": 30}
    assert data.clip("b-1").is_command


def test_groups_go_by_completed_years_and_force_nobody():
    labels = {"age": {"a": 8.9, "b": 12.9, "c": 13.0, "d": 17.9, "e": 20.0}}
    derived = with_derived(labels, describe_traits(labels, ["15 - 19", "9-12", "13to14"]))
    assert derived["age_group"] == {"b": "9to12", "c": "13to14", "d": "15to19"}
    assert list(derived["minor"].values()) == ["yes"] * 4 + ["no"]


def test_estimates_round_as_in_the_thesis():
    group = describe_traits({"age": {"a": 9.0}}, ["9-12", "13-14", "15-19"])["age_group"]
    years = [3, 12.5, 12.51, 14.5, 14.51, 40]
    assert [group.class_of_estimate(year) for year in years] == [0, 0, 1, 1, 2, 2]


@pytest.mark.parametrize("groups", [["9-12", "12-14"], ["young"], ["12-9"], ["18+", "30+"]])
def test_wrong_groups(groups):
    with pytest.raises(ValueError, match="group"):
        parse_groups(groups)


@given(
    st.lists(
        st.tuples(st.sampled_from("fm"), st.integers(4, 25).map(float)), min_size=8, max_size=90
    ),
    st.integers(0, 9),
)
def test_sets_are_disjoint_complete_and_balanced(rows, seed):
    data = people(rows)
    traits = describe_traits(data.labels, GROUPS)
    sets = complete_sets({"train": data}, traits, 0.25, 0.2, seed)
    assert sorted(utt for part in sets.values() for utt in part.speakers) == list(data.speakers)
    labels = with_derived(data.labels, traits)

    def cells(utts):
        return Counter((labels["gender"][utt], labels["age_group"][utt]) for utt in utts)

    pool = cells([*sets["train"].speakers, *sets["dev"].speakers])
    dev = cells(sets["dev"].speakers)
    for cell, count in pool.items():
        assert abs(dev[cell] - count * dev.total() / pool.total()) <= 1


def test_a_speaker_or_a_recording_in_two_sets_is_refused():
    data = people([("f", 9.0)] * 6)
    traits = describe_traits(data.labels, GROUPS)
    for other, message in [
        (DataDir({"x": "s001"}, {"x": "/x.wav"}, {}, {}), "share speaker s001"),
        (DataDir({"x": "x"}, {"x": "/s001-1.wav"}, {}, {}), "share the audio"),
    ]:
        with pytest.raises(UserError, match=message):
            complete_sets({"train": data, "test": other}, traits, 0.2, 0.2, 0)


@given(st.text("=+-@'\"\t a1", min_size=1))
def test_text_in_tables_stays_text(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "text.tsv"
    write_tsv(path, ["id", "n"], [{"id": text, "n": -1.5}])
    assert read_tsv(path) == [{"id": text, "n": "-1.5"}]
    assert path.read_text().splitlines()[1].removeprefix('"')[0] not in "=+-@"


def test_perturbed_copies_cannot_carry_a_speaker_across_sets(tmp_path):
    copy = {"wav.scp": "sp0.9-b-1 sox /b1.wav -t wav - speed 0.9 |", "utt2spk": "sp0.9-b-1 sp0.9-b"}
    read(tmp_path, utt2uniq="sp0.9-b-1 b-1", **{k: CLEAN[k] + line for k, line in copy.items()})
    found = read_corpus(tmp_path, {"train": tmp_path}, TRAITS).sets["train"]
    assert list(found.speakers) == list(found.recordings) == ["a-1", "a-2", "b-1"]
    read(tmp_path, utt2uniq="sp0.9-b-1 b-1", spk2age="", spk2gender="", **copy)
    with pytest.raises(UserError, match="only copies"):
        read_corpus(tmp_path, {"train": tmp_path}, TRAITS)


def test_relative_paths_in_commands_start_where_plain_ones_do(tmp_path):
    for name in ("a 1.sph", "a2.sph", "wav"):
        (tmp_path / name).touch()
    lines = "a-1 sph2pipe -f wav 'a 1.sph' |\na-2 cat <a2.sph|\nb-1 echo 0.9 'it |"
    data = read(tmp_path, **{"wav.scp": lines})
    assert list(data.recordings.values()) == [
        f"sph2pipe -f wav '{tmp_path}/a 1.sph' |",
        f"cat <{tmp_path}/a2.sph|",
        "echo 0.9 'it |",
    ]
    assert data.files() == [f"{tmp_path}/a 1.sph", f"{tmp_path}/a2.sph"]
