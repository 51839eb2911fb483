"""The survey's server. All answers here are made by the tests, in trials."""

import csv
import io
import os
import re
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from urllib.parse import urlsplit

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from listeners import BACKGROUND, Listener, Server
from pyfeat.corpus.traits import describe_traits
from pyfeat.errors import UserError
from pynnet.recipe.work import Work
from pynnet.survey.analysis import Answered
from pynnet.survey.files import read_answers
from pynnet.survey.forms import Form
from pynnet.survey.pool import read_pool
from pynnet.survey.store import Background, Facts, Store, store_file
from pynnet.survey.texts import read_languages
from tests.helpers import ENVIRONMENT, ROOT, voxage

SOMEONE = Background("en", "f", 30, "en", 0, "")
GUESS = {"gender": "f", "age": 11}


def serving(work, *words):
    return Server(work, "--clips", "all", "--count", 3, "--port", 0, *words, env=ENVIRONMENT)


def stored(work):
    with closing(Store(store_file(work, True))) as store:
        return [dict(row) for row in store.answers()]


@pytest.fixture(scope="module")
def work(finished, tmp_path_factory):
    return shutil.copytree(finished.work, tmp_path_factory.mktemp("survey") / "work")


@pytest.fixture(scope="module")
def server(work):
    with serving(work) as running:
        yield running


def test_nothing_is_revealed_before_the_answers_are_in(server, work):
    listener, test = Listener(server.port), Work(work).sets["test"]
    replies, pages = [listener.start()], set()
    for position in (1, 2, 3):
        assert listener.ask(f"/audio/{position + 1}").status == 404
        replies.append(sound := listener.ask(f"/audio/{position}"))
        assert len(sound.body) == 44 + 2 * soundfile.info(io.BytesIO(sound.body)).frames  # no tags
        assert listener.ask(f"/audio/{position}", Range="bytes=0-1").body == b"RI"
        pages.add(re.sub(rb"(?<![\w-])[0-3](?![\w-])|<button.*", b"", listener.ask("/").body))
        replies += [listener.ask("/answer", GUESS), listener.ask("/")]
    *before, scores = replies
    said = b"".join(
        str(each.headers).encode() + each.body * (each.body[:4] != b"RIFF") for each in before
    )
    assert not any(name.encode() + b"-" in said for name in test.speakers.values())
    assert len(pages) == 1  # they differ in their numbers alone
    assert b"http" not in b"".join(each.body for each in (before[0], scores))
    own = stored(work)[-3:]
    assert len({row["speaker"] for row in own}) == 3
    right = sum(row["gender"] == "f" for row in own)
    assert f"<td>{right} of 3</td>".encode() in scores.body
    error = sum(abs(int(row["age"]) - 11) for row in own) / 3
    assert f"<td>{error:.1f}</td>".encode() in scores.body
    stranger = Listener(server.port)
    assert {stranger.ask(path).status for path in ("/audio/1", "/exp/results.tsv", "/export")} == {
        404
    }


def test_a_repeated_submission_counts_once_and_a_wrong_one_not_at_all(server, work):
    listener, before = Listener(server.port), len(stored(work))
    listener.ask("/")
    refused = listener.ask("/start", BACKGROUND | {"consent": "", "children_ages": '"><b>'})
    assert (refused.status, b'"><b>' in refused.body) == (422, False)
    listener.start(), listener.start()
    for wrong in ({"age": 99}, {"age": "7.5"}, {"gender": "x"}):
        assert b'aria-invalid="true"' in listener.ask("/answer", GUESS | wrong).body
    assert listener.ask("/answer", GUESS | {"check": "another"}).status == 409
    assert listener.ask("/answer", GUESS | {"more": "x" * 9999}).status == 409
    listener.connection.close()
    assert [listener.ask("/answer", GUESS | {"age": age}).status for age in (8, 9)] == [303, 303]
    assert [row["guess_age"] for row in stored(work)[before:]] == [8]
    assert b"Recording 2 of 3" in listener.ask("/").body
    listener.ask("/leave", {})
    assert b'action="start"' in listener.ask("/").body


def test_a_proxy_or_another_name_needs_the_invitation(server):
    assert server.link == f"http://127.0.0.1:{server.port}/"
    for headers in ({"Host": "survey.example"}, {"X-Forwarded-For": "192.0.2.1"}):
        assert Listener(server.port).ask("/", **headers).status == 403


def test_an_invited_listeners_answers_survive_a_kill_a_rerun_and_go_into_the_report(copy):
    with serving(copy.work, "--invite") as first:
        listener = Listener(first.port)
        assert [listener.ask(path).status for path in ("/", "/?invitation=guess")] == [403, 403]
        assert listener.ask(f"/?{urlsplit(first.link).query}").headers["location"] == "./"
        listener.start(tongue="other", other_tongue="=1+<i>", children=1, children_ages="@7")
        assert listener.ask("/answer", GUESS).status == 303
        first.process.kill()
    alone = copy.work / "alone"
    (alone / "survey").mkdir(parents=True)
    assert os.stat(shutil.copy(store_file(copy.work, True), alone / "survey")).st_mode & 0o077 == 0
    assert copy.run("--stage", 8, "--stop-stage", 8).ran
    assert "trial" not in (copy.exp / "report.html").read_text().lower()
    (answered,) = stored(copy.work)
    assert stored(alone) == [answered]
    (copy.work / "allowed").write_text(answered["utt"])
    with serving(copy.work, "--port", first.port, "--clips", copy.work / "allowed", "--count", 1):
        listener.connection.close()
        assert b"Thank you" in listener.ask("/").body  # the other clips are withdrawn
        assert listener.ask("/audio/2").status == 404
    assert b"127.0.0.1" not in b"".join(map(type(copy.work).read_bytes, copy.work.glob("survey/*")))
    (row,) = csv.DictReader(voxage("survey", "export", "--trial", copy.work).stdout.splitlines())
    assert (row["mother_tongue"], row["children_ages"]) == ("'=1+<i>", "'@7")
    assert (row["guess_age"], row["finished"], row["source"]) == ("11", "no", "trial, not a person")
    assert "no answers" in voxage("survey", "report", copy.work, status=1).stderr
    voxage("survey", "report", "--trial", copy.work)
    report = (copy.work / "survey/trial/report.html").read_text()
    for text in (
        "They are not people",
        "mother tongue =1+&lt;i&gt;",
        "trial answers less baseline",
        "age_group: trial answers",
    ):
        assert text in report
    store_file(copy.work, True).rename(store_file(copy.work, False))  # only to reach that path
    voxage("survey", "report", copy.work)
    assert "listeners less best" in (copy.exp / "report.html").read_text()
    assert copy.run("--stop-stage", 8).ran == []


def test_a_guess_of_the_other_gender_is_wrong_where_all_speakers_have_one(tmp_path):
    (tmp_path / "a.csv").write_text(
        "speaker;gender;age;guess_gender;guess_age\na;f;7,5;m;7\nb;f;9;f;9,0\n"
    )
    answered = read_answers(tmp_path / "a.csv", ["0to8", "9to12"])
    assert answered.confusions("gender").tolist() == [[1, 1], [0, 0]]
    assert answered.guesses["age"].tolist() == [7.5, 9.5]


def test_systems_are_held_to_the_ages_that_listeners_could_give():
    traits = describe_traits({"age": {"a": 7.0}}, ["0to8", "9to12", "18plus"])
    answered = Answered(None, traits, {"youngest": [6], "oldest": [10]}, True)
    held = answered.held_alike({"age": np.array([18.0]), "age_group": np.array([[0.1, 0.2, 0.7]])})
    assert (held["age"][0], held["age_group"].argmax()) == (10, 1)


def test_nothing_is_served_until_the_clips_are_named(work, tmp_path):
    assert "--clips" in voxage("survey", "serve", work, status=2).stderr
    sets = Work(work).sets
    (first, *_, last), heard = sets["test"].speakers, next(iter(sets["train"].speakers))
    speaker = sets["test"].speakers[last]
    listing = tmp_path / "clips.txt"
    listing.write_text(f"\ufeffUtt\r\n\r\n{first}.wav\r\n{speaker}\r\n{heard}\r\n")
    expected = {first, *sets["test"].of_speakers({speaker}).speakers}
    assert set(read_pool(Work(work), str(listing), None).facts) == expected
    assert {each.age for each in read_pool(Work(work), "all", range(5, 13)).facts.values()} <= {
        "6",
        "11",
    }
    listing.write_text(f"{first}\n{last},no\n")
    with pytest.raises(UserError, match="line 2"):
        read_pool(Work(work), str(listing), None)


@given(st.lists(st.integers(1, 4), min_size=3, max_size=12), st.integers(1, 3), st.integers(1, 15))
def test_speakers_and_their_clips_get_equal_coverage(tmp_path_factory, sizes, count, listeners):
    clips = {
        f"s{k}": [Facts(f"s{k}-{n}", f"s{k}", "f", "7", "f", 7.0) for n in range(size)]
        for k, size in enumerate(sizes)
    }
    with (
        closing(Store(tmp_path_factory.mktemp("deals") / "trial.sqlite")) as store,
        store.transaction(),
    ):
        for number in range(listeners):
            store.enrol(str(number), SOMEONE, clips, count)
        hands = [store.deals(number + 1) for number in range(listeners)]
    assert all(len({deal["speaker"] for deal in hand}) == count for hand in hands)
    heard = Counter(deal["utt"] for hand in hands for deal in hand)
    times = [[heard[clip.utt] for clip in own] for own in clips.values()]
    assert all(max(each) - min(each) <= 1 for each in [*times, list(map(sum, times))])


@given(st.dictionaries(st.sampled_from([*BACKGROUND, "children_ages"]), st.text(max_size=5)))
def test_any_form_is_sound_or_marked_wrong(changes):
    form = Form({name: str(value) for name, value in BACKGROUND.items()} | changes)
    found = form.background("en", {"en": "English"})
    assert form.wrong or (0 < found.age <= 120 and found.children_ages.isprintable())


def test_a_database_of_format_1_opens_and_a_newer_one_is_refused(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "trial.sqlite")) as database:
        database.executescript((ROOT / "tests/data/survey_format_1.sql").read_text())
    with closing(Store(path)) as store:
        assert [(row["utt"], row["guess_age"]) for row in store.answers()] == [("s1-1", 9)]
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(UserError, match="newer voxage"):
        Store(path)


def test_languages_can_be_changed_and_added(tmp_path):
    (tmp_path / "et.yaml").write_text("contact: Kirjutage meile")
    languages = read_languages(tmp_path)
    assert languages["et"].keys() == languages["en"].keys()
    assert (languages["et"]["contact"], languages["et"]["start"]) == ("Kirjutage meile", "Alusta")
    (tmp_path / "fi.yaml").write_text("name: Suomi")
    with pytest.raises(UserError, match=r"fi\.yaml lacks"):
        read_languages(tmp_path)
    shutil.copy(ROOT / "pynnet/survey/languages/en.yaml", tmp_path / "fi.yaml")
    assert list(read_languages(tmp_path)) == ["en", "et", "fi"]
