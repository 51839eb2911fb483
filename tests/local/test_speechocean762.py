"""The importer, and its download from a server on this machine."""

import io
import shutil
import tarfile
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from pyfeat.corpus.tables import read_table
from pynnet.recipe.work import Work
from tests.helpers import Recipe, sets

IMPORT = ["--recipe", "speechocean762", "--stop-stage", 0]


def archive(corpus, without=""):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=0) as tar:
        tar.add(
            corpus, "speechocean762", filter=lambda m: None if without and without in m.name else m
        )
    return packed.getvalue()


@pytest.fixture
def server(mini_corpus):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            start = int(self.headers.get("Range", "bytes=0-")[6:-1])
            served.starts.append(start)
            self.send_response(206 if start else 200)
            self.send_header("Content-Length", str(len(served.body) - start))
            self.end_headers()
            self.wfile.write(served.body[start : served.cut])

    with HTTPServer(("127.0.0.1", 0), Handler) as served:
        served.body, served.cut, served.starts = archive(mini_corpus), None, []
        served.call = [
            *IMPORT,
            *sets(f"download_url=http://127.0.0.1:{served.server_port}/a.tar.gz"),
        ]
        threading.Thread(target=served.serve_forever, daemon=True).start()
        yield served
        served.shutdown()


def test_the_official_test_speakers_stay_and_dev_is_balanced(mini_corpus, tmp_path):
    Recipe(tmp_path).run(*IMPORT, "--corpus", mini_corpus)
    work = Work(tmp_path)
    speakers = {name: set(data.speakers.values()) for name, data in work.sets.items()}
    assert speakers["test"] == set(read_table(mini_corpus / "test" / "spk2age", str))
    assert (len(speakers["train"]), len(speakers["dev"])) == (100, 25)
    assert work.traits["age_group"].classes == ("0to8", "9to12", "13to17", "18plus")
    genders = Counter(work.sets["dev"].labels["gender"].values())
    assert abs(genders["f"] - genders["m"]) <= 6


def test_a_speaker_in_train_and_test_is_refused(mini_corpus, tmp_path):
    corpus = shutil.copytree(mini_corpus, tmp_path / "corpus", copy_function=shutil.copyfile)
    for name, row in (("utt2spk", "extra 0001"), ("wav.scp", "extra extra.wav")):
        with (corpus / "test" / name).open("a") as table:
            print(row, file=table)
    failed = Recipe(tmp_path / "work").run(*IMPORT, "--corpus", corpus, status=1)
    assert "train and test share speaker 0001" in failed.stderr


def test_a_broken_download_carries_on_and_is_fetched_once(server, tmp_path):
    recipe, server.cut = Recipe(tmp_path), 3_000_000
    assert "run again to carry on" in recipe.run(*server.call, status=1).stderr
    server.cut = None
    recipe.run(*server.call)
    recipe.run("--stage", 0, "--stop-stage", 0)
    assert server.starts == [0, 3_000_000]
    assert len(Work(tmp_path).sets["test"].speakers) == 250


def test_a_download_that_is_not_whole_is_refused_and_not_kept(server, mini_corpus, tmp_path):
    recipe, whole = Recipe(tmp_path), server.body
    middle = len(whole) // 2
    for body, message in [
        (whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :], "arrived damaged"),
        (whole[:middle], "arrived damaged"),
        (b"<html>Moved</html>", "arrived damaged"),
        (archive(mini_corpus, without="000010122"), "lacks 000010122.flac"),
    ]:
        server.body = body
        assert message in recipe.run(*server.call, status=1).stderr
        assert not list((tmp_path / "corpus").iterdir())
