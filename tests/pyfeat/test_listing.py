"""Tables and file names as people keep them. No audio is opened, so the files are empty."""

import re

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyfeat.audio import Clip
from pyfeat.corpus.datadir import joined, read_data_dir, write_data_dir
from pyfeat.corpus.traits import Band
from pyfeat.errors import UserError
from pyfeat.listing.corpus import read_listed
from pyfeat.listing.settings import Layout
from tests.helpers import write_textgrid

TRAITS = ["gender", "age"]
CLEAN = "path,speaker,gender,age\nrec/a1.wav,a,f,7.5\nrec/a2.wav,a,f,8\nrec/b1.wav,b,m,30\n"
RECORDINGS = "path,speaker\nrec/a1.wav,a\nrec/a2.wav,a\nrec/b1.wav,b\n"


@pytest.fixture
def folder(tmp_path):
    touch(tmp_path, "rec/a1.wav", "rec/a2.wav", "rec/b1.wav")
    return tmp_path


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def corpus(folder, table=None, people=None, **layout):
    for name, text in (("t.csv", table), ("people.csv", people)):
        (folder / name).unlink(missing_ok=True)
        if text:
            (folder / name).write_bytes(text.encode())
    return read_listed(folder, Layout(**layout), TRAITS)


def read(*arguments, **layout):
    return joined(list(corpus(*arguments, **layout).sets.values()))


def ages(folder, cells, name="age", **layout):
    rows = zip(("a1", "a2", "b1"), cells, strict=False)
    table = f"path\tspeaker\t{name}\n" + "".join(f"{k}\t{k}\t{cell}\n" for k, cell in rows)
    return list(read(folder, table, **layout).labels["age"].values())


def test_a_clean_table(folder):
    data = read(folder, CLEAN)
    assert data.speakers == {"a-a1": "a", "a-a2": "a", "b-b1": "b"}
    assert data.labels["age"] == {"a-a1": 7.5, "a-a2": 8, "b-b1": 30}
    assert data.labels["gender"] == {"a-a1": "f", "a-a2": "f", "b-b1": "m"}
    assert data.clip("b-b1") == Clip(f"{folder}/rec/b1.wav")


@pytest.mark.parametrize(
    "table",
    [
        "\ufeffOur study;;\r\n\r\nFile Name;Child ID;SEX;Age (years)\r\n"
        'A1.WAV;a;Girl;7,5\r\n;;;\r\na2.wav; a ;F;"8;0"\r\nb1.wav;b;MALE;30,0\r\n',
        "audio\tspk\tsex\tage\nrec\\a1.wav\ta\tfemale\t7;6\n"
        "rec/a2\ta\tf\t8 years\nrec/b1\tb\tboy\t30y 0m\n",
        CLEAN.replace("rec/", "C:\\Users\\me\\study\\rec\\"),
        CLEAN.replace(",", " "),
        "".join(f'"{line}"\n' for line in CLEAN.replace(",", "\t").splitlines()),
        CLEAN + CLEAN + ",,,\n",
        "wav,participant,gender,age_months\na1,a,f,90\na2,a,f,96\nb1,b,m,360\n",
    ],
)
def test_tables_as_people_save_them_read_the_same(folder, table):
    assert read(folder, table) == read(folder, CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (",f,8", ",1,8", "line 3 (gender '1'): a gender is m or f*layout.values.gender.1=f"),
        (",m,", ",x,", "line 4 (gender 'x')"),
        (",30", ",1962", "line 4 (age '1962')*layout.columns.born"),
        (",8\n", ",7.10\n", "line 3 (age '7.10')*layout.ages=years.months"),
        (",30", ",130", "line 4*layout.ages=months"),
        (",30", ",99", "line 4*layout.values.age.99=unknown"),
        (",30", ",0", "line 4*layout.values.age.0=unknown"),
        ("speaker", "who", "no column or file name gives the speaker*layout.columns.speaker"),
        (",b,", ",,", "line 4 (speaker '')*two sets"),
        (",b,", ",N/A,", "line 4 (speaker 'N/A')*two sets"),
        ("b1.wav", "a1.wav", "line 2 and t.csv, line 4 say different things"),
        ("rec/", "gone/", "none of the recordings is there"),
    ],
)
def test_what_is_in_doubt_names_the_row_and_the_setting(folder, old, new, message):
    with pytest.raises(UserError, match=".*".join(map(re.escape, message.split("*")))):
        read(folder, CLEAN.replace(old, new))


def test_settings_settle_it(folder):
    table = "Datei,Kind,G,Alter\na1,a,1,7.6\na2,a,1,8.0\nb1,b,0,30\n"
    columns = {"path": "datei", "speaker": "Kind", "gender": "G", "age": "ALTER"}
    layout = {"values": {"gender": {"0": "m", "1": "f"}}, "ages": "years.months"}
    assert read(folder, table, columns=columns, **layout) == read(folder, CLEAN)
    with pytest.raises(UserError, match="no column Alder; did you mean alter"):
        read(folder, table, columns=columns | {"age": "Alder"})


def test_childrens_ages_that_may_be_months_or_have_lost_a_zero(folder):
    with pytest.raises(UserError, match=r"layout\.ages=months"):
        read(folder, "file,child,age\na1,a,18\na2,a,36\nb1,b,56\n")
    book = openpyxl.Workbook()
    for row in (["file", "child", "age"], ["a1", "a", 7.10], ["b1", "b", 7.11]):
        book.active.append(row)
    book.save(folder / "t.xlsx")
    with pytest.raises(UserError, match=r"line 2.*7;1 or 7;10"):
        read(folder, ages="years.months")


def test_ages_in_every_notation(folder):
    assert ages(folder, ["7.10", "7.1", "7.06"], ages="years.months") == [7.8333, 7.0833, 7.5]
    assert ages(folder, ["7.10", "7.25", "20-29"]) == [7.1, 7.25, Band(20, 29)]
    assert ages(folder, ["7;06.15", "7:6", "90 months"]) == [7.5] * 3
    assert ages(folder, ["n/a", "#VALUE!", "9"]) == [9]


@pytest.mark.parametrize(
    ("cells", "layout"),
    [
        (["2015-03-04\t2022-03-03", "2015-03-04\t2022-03-04 10:30"], {}),
        (["4.3.2015\t3.3.2022", "14.3.2015\t14.3.2022"], {}),
        (["3/4/15\t3/3/22", "3/14/15\t3/14/22"], {}),
        (["04-Mar-15\tMarch 3, 2022", "20150304\t4 March 2022"], {}),
        (["4/3/2015\t3/3/2022", "4/3/2015\t4/3/2022"], {"dates": "dmy"}),
    ],
)
def test_an_age_from_dates_turns_on_the_birthday(folder, cells, layout):
    assert ages(folder, cells, "Date of birth\tdate", **layout) == [6.99, 7]


def test_dates_in_doubt(folder):
    with pytest.raises(UserError, match=r"line 2.*layout.dates=dmy"):
        ages(folder, ["4/3/2015\t3/3/2022"], "dob\tdate")
    with pytest.raises(UserError, match="order is in doubt"):
        ages(folder, ["15-03-01\t24-05-21"], "dob\tdate")
    with pytest.raises(UserError, match="gives no age"):
        ages(folder, ["2023-01-01\t2022-01-01"], "dob\tdate")
    with pytest.raises(UserError, match=r"layout\.recorded"):
        ages(folder, ["1962"], "birth year")
    assert ages(folder, ["1962"], columns={"born": "age"}, recorded="2020") == [58]


def test_a_table_of_speakers_is_joined_and_dates_beat_its_age(folder):
    table = "path,child,date\na1,007,2022-01-01\na2,7,2023-01-01\nb1,Bo,2022-01-01\n"
    data = read(folder, table, "ID;Sex;Born;Age\n7.0;f;2015-01-01;7\nBO;m;;9\nother;?!;;\n")
    assert data.speakers == {"007-a1": "007", "007-a2": "007", "Bo-b1": "Bo"}
    assert list(data.labels["age"].values()) == [7, 8, 9]


def test_a_speaker_with_a_row_per_visit(folder):
    people = "speaker,visit,age\na,1,7\na,2,8\nb,1,9\n"
    with pytest.raises(UserError, match=r"people.csv, line 3.*says otherwise"):
        read(folder, RECORDINGS, people)
    table = "path,speaker,visit\na1,a,1\na2,a,2\nb1,b,1\n"
    assert list(read(folder, table, people).labels["age"].values()) == [7, 8, 9]
    people = "speaker,visit,age,sex\na,1,7,f\na,2,8,f\nb,2,9,m\n"
    labels = read(folder, table, people).labels
    assert (list(labels["age"].values()), labels["gender"]["b-b1"]) == ([7, 8], "m")


def test_other_tables_in_the_folder_are_not_joined(folder):
    expected = read(folder, CLEAN)
    (folder / "scores.csv").write_text("child,score,age\nx,3,50\n")
    (folder / "README.txt").write_bytes(b"speaker, age: see \xfc")
    assert read(folder, CLEAN) == expected


def test_one_workbook_with_both_tables(folder):
    book = openpyxl.Workbook()
    for title, text in (("Files", RECORDINGS), ("Kids", "speaker,gender\na,f\nb,m")):
        sheet = book.create_sheet(title)
        for line in text.splitlines():
            sheet.append(line.split(","))
    book.save(folder / "study.xlsx")
    found = read_listed(folder / "study.xlsx", Layout(), TRAITS).sets["train"]
    assert found.labels["gender"] == read(folder, CLEAN, recordings="t.csv").labels["gender"]


def test_a_pattern_lists_what_does_not_fit(tmp_path):
    touch(tmp_path, "x/ann-F-7.5-1.WAV", "y/ann-F-8-1.wav", "noise.wav", "._ann-F-8-1.wav")
    found = corpus(tmp_path, pattern="{speaker}-{gender}-{age}-*.wav")
    assert found.sets["train"].labels["age"] == {"ann-F-7.5-1": 7.5, "ann-F-8-1": 8}
    assert [each.what for each in found.left_out] == ["noise.wav"]


def test_speakers_are_found_in_names_and_folders(tmp_path):
    touch(tmp_path, "c_1/story.wav", "c_1/v2/story.wav", "c_12_words.wav")
    data = read(tmp_path, None, "child,sex\nc_1,f\nc_12,m\n")
    assert list(data.speakers.values()) == ["c_1", "c_1", "c_12"]


@pytest.mark.parametrize(
    "name", ["P{0:02}/{1:02}.wav", "{1:02}-05-2024_{0}.wav", "kid_{2}/{1}.wav"]
)
def test_a_prompts_or_a_days_number_is_not_taken_for_the_speaker(tmp_path, name):
    names = (name.format(k, n, "abcdefghijk"[k]) for k in range(1, 11) for n in range(1, 8))
    touch(tmp_path, *names)
    people = "participant,sex\n" + "".join(f"{k},f\n" for k in range(1, 11))
    with pytest.raises(UserError, match=r"may be a speaker, or another number.*layout\.pattern"):
        read(tmp_path, None, people)


def test_who_has_no_recording_and_what_no_row_names_is_listed(folder):
    touch(folder, "rec/spare.wav")
    found = corpus(folder, RECORDINGS, "speaker,sex\na,f\nb,m\nc,m\n")
    assert [each.what for each in found.left_out] == ["people.csv, line 4 (c)", "rec/spare.wav"]


def test_a_table_that_is_given_finds_its_speakers_beside_it(folder):
    expected = read(folder, RECORDINGS, "speaker,sex\na,f\nb,m\n")
    (folder / "another study.csv").write_text("speaker,sex\nx,f\n")
    (folder / "broken.csv").write_bytes(b"\xff")
    assert read_listed(folder / "t.csv", Layout(), TRAITS).sets["train"] == expected


def test_folders_give_sets_and_settle_whose_file_it_is(tmp_path):
    touch(tmp_path, "train/a/x.wav", "train/b/x.wav", "TEST/c/x.wav")
    (tmp_path / "README.txt").write_text("Audio\nwas recorded\n")
    found = corpus(tmp_path, "file,speaker\nx.wav,a\nx.wav,b\nx.wav,c\n").sets
    assert found["test"].recordings == {"c-x": f"{tmp_path}/TEST/c/x.wav"}
    (tmp_path / "train/metadata.csv").write_text("file,speaker\na/x.wav,a\nb/x.wav,b\n")
    (tmp_path / "TEST/metadata.csv").write_text("file,speaker\nc/x.wav,c\n")
    assert corpus(tmp_path).sets == found


def test_ids_that_several_people_share_are_refused(folder):
    touch(folder, "rec/b2.wav")
    with pytest.raises(UserError, match="speakers 1, 2 have both genders"):
        read(folder, "file,pupil,sex\na1,1,f\na2,1,m\nb1,2,m\nb2,2,f\n")


def test_a_missing_file_is_not_taken_from_another_visit(folder):
    touch(folder, "old/b2.wav")
    data = read(folder, RECORDINGS + "rec/b2.wav,b\n")
    assert data.clip("b-b2").source == f"{folder}/rec/b2.wav"
    touch(folder, "old/a1.wav")
    with pytest.raises(UserError, match=r"it may be old/a1.wav, rec/a1.wav"):
        read(folder, RECORDINGS.replace("rec/", ""))


def test_a_path_from_a_table_is_never_a_command(folder):
    found = corpus(folder, RECORDINGS + 'touch ran |,b\n"x\nc-1 touch ran |\ny.wav",b\n')
    assert [each.is_fault for each in found.left_out] == [True, True]
    assert len(found.sets["train"].recordings) == 3


def test_sets_come_from_a_column_or_from_tables_names(folder):
    found = corpus(folder, "path,speaker,split\na1,a,\na2,a,Training\nb1,b,TEST\n").sets
    assert {name: len(data.speakers) for name, data in found.items()} == {"train": 2, "test": 1}
    (folder / "train.csv").write_text("path,speaker\na1,a\na2,a\n")
    (folder / "test.csv").write_text("Path;Speaker\nb1;b\n")
    assert corpus(folder).sets == found


def test_parts_and_channels_come_back_from_the_data_directory(folder):
    table = "path;speaker;start;end;channel\na1;a;0,5;2;left\na1;b;0,5;1:02,5;2\nb1;b;;;\n"
    data = read(folder, table)
    assert [(c.start, c.end, c.channel) for c in map(data.clip, data.speakers)] == [
        (0.5, 2, "1"),
        (0.5, 62.5, "2"),
        (0, -1, ""),
    ]
    write_data_dir(folder / "out", data)
    assert read_data_dir(folder / "out", TRAITS) == data
    assert (folder / "out/segments").read_text().splitlines()[0].endswith("0.5 2.0 0")
    with pytest.raises(UserError, match=r"line 2.*number from 1"):
        read(folder, table.replace("left", "0"))


def test_a_tier_gives_an_utterance_per_turn(folder):
    tiers = {
        "CHI": [(0, 1, "a"), (1, 2, "ball"), (3, 4, "möre")],
        "who": [(0, 2, "child"), (2, 3, "adult"), (3, 4, "Child")],
    }
    write_textgrid(folder / "rec/a1.TextGrid", tiers, "utf-16")
    write_textgrid(folder / "rec/a2.TextGrid", {"MOT": [(0, 1, "yes")]})
    for layout in ({"tier": "chi"}, {"tier": "who", "tier_text": "child"}):
        found = corpus(folder, CLEAN, **layout)
        assert [span[1:3] for span in found.sets["train"].segments.values()] == [(0, 2), (3, 4)]
        assert ["it has MOT" in each.why for each in found.left_out] == [True, False]
    with pytest.raises(UserError, match=r"adult, child.*layout\.tier_text"):
        corpus(folder, CLEAN, tier="who")


CELLS = st.sampled_from(
    ["", "a1", "rec/b1.wav", "a", "f", "7", "7;6", "7.10", "1/2/03", "-1", "test", "C:\\x", "\0"]
) | st.text('"\t ,;.:/|-0129aé٣²\n', max_size=6)
NAMES = [
    "gender",
    "age",
    "born",
    "date",
    "start",
    "end",
    "duration",
    "channel",
    "tier",
    "set",
    "utt",
    "child",
    "x",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(NAMES), unique=True, max_size=4), st.data())
def test_any_table_is_refused_or_gives_a_sound_directory(tmp_path_factory, names, data):
    folder = tmp_path_factory.getbasetemp() / "any table"
    touch(folder, "rec/a1.wav", "rec/b1.wav")
    rows = data.draw(
        st.lists(st.lists(CELLS, min_size=len(names), max_size=len(names) + 1), max_size=3)
    )
    starts = data.draw(
        st.lists(
            st.sampled_from([["a1", "a"], ["b1", "b c"]]) | st.lists(CELLS, min_size=2, max_size=2),
            min_size=3,
        )
    )
    lines = [["path", "speaker", *names], *(a + b for a, b in zip(starts, rows, strict=False))]
    try:
        found = read(folder, "\n".join(map("\t".join, lines)))
    except UserError:
        return
    write_data_dir(out := tmp_path_factory.mktemp("out"), found)
    assert read_data_dir(out, TRAITS) == found
    assert set(found.labels["gender"].values()) <= {"f", "m"}
    assert not any(found.clip(utt).is_command for utt in found.speakers)
