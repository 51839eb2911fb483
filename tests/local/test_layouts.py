"""The recipes of other corpora, on their real tables and empty files in their layouts."""

import csv
import shutil
from collections import Counter

import pytest

from pyfeat.audio import read_clip
from pyfeat.corpus.datadir import joined
from pyfeat.corpus.traits import Band
from pyfeat.listing.corpus import read_listed
from pynnet.recipe.resolving import resolve_settings
from tests.helpers import ROOT, shared


def imported(recipe, folder, table, name, files):
    for file in [name, *files]:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).touch()
    shutil.copy(shared(f"corpora/layouts/{table}"), folder / name)
    settings = resolve_settings(ROOT / "egs" / recipe, str(folder), {})
    assert settings.importer == "table"
    corpus = read_listed(folder, settings.layout, settings.traits)
    data = joined(list(corpus.sets.values()))
    facts = [(k, *(own.get(u) for own in data.labels.values())) for u, k in data.speakers.items()]
    return corpus, facts


def rows_of(table, separator):
    with shared(f"corpora/layouts/{table}").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter=separator))


def test_timit(tmp_path):
    files = ["TIMIT/TRAIN/DR1/MCPM0/SA1.WAV", "TIMIT/train/dr8/fbcg1/sa2.wav"]
    corpus, facts = imported(
        "timit", tmp_path, "timit_spkrinfo.txt", "TIMIT/DOC/SPKRINFO.TXT", files
    )
    assert facts == [("CPM0", "m", 23.94), ("bcg1", "f", 27.12)]
    shutil.copy(shared("corpora/layouts/timit_sphere_sa2.wav"), tmp_path / files[0])
    assert len(read_clip(corpus.sets["train"].clip("CPM0-SA1"), 16000, 3700)) > 40000


@pytest.mark.parametrize("table", ["vox1_meta.comma.csv", "vox1_meta.quoted_tabs.csv"])
def test_voxceleb(tmp_path, table):
    files = [
        f"wav/{speaker}/{video}/00001.wav" for speaker in ("id10001", "id10270") for video in "ab"
    ]
    corpus, facts = imported("voxceleb", tmp_path, table, "vox1_meta.csv", files)
    assert facts == [("id10001", "m")] * 2 + [("id10270", "f")] * 2
    assert set(corpus.sets["test"].speakers.values()) == {"id10270"}


def test_samromur(tmp_path):
    rows = rows_of("samromur_metadata.tsv", "\t")
    files = [f"{row['status']}/{row['speaker_id']}/{row['filename']}" for row in rows]
    corpus, facts = imported("samromur", tmp_path, "samromur_metadata.tsv", "metadata.tsv", files)
    assert (len(facts), facts[0], list(corpus.sets)) == (
        499,
        ("000001", "m", Band(20, 29)),
        ["train"],
    )
    assert set(corpus.sets["train"].files()) == {str(tmp_path / file) for file in files}


def test_the_speech_accent_archive(tmp_path):
    rows = rows_of("saa_speakers_all.csv", ",")
    files = [f"recordings/recordings/{row['filename']}.mp3" for row in rows]
    recipe, table = "speech_accent_archive", "saa_speakers_all.csv"
    corpus, facts = imported(recipe, tmp_path, table, "speakers_all.csv", files)
    assert (len(facts), len(corpus.left_out), facts[0]) == (2136, 36, ("1", "f", 27))
    assert set(Counter(gender for _, gender, _ in facts)) == {"f", "m"}


@pytest.mark.parametrize("name", ["wav48/{0}/{0}_001.wav", "trimmed/{0}/{0}_001_mic1.flac"])
def test_vctk(tmp_path, name):
    files = [name.format(speaker) for speaker in ("p225", "p376")]
    files.append("trimmed/p225/p225_001_mic2.flac")
    _, facts = imported("vctk", tmp_path, "vctk_speaker-info.txt", "speaker-info.txt", files)
    assert facts == [("p225", "f", 23), ("p376", "m", 22)]


def test_crema_d(tmp_path):
    files = [
        "AudioWAV/1001_DFA_ANG_XX.wav",
        "AudioWAV/1002_IEO_SAD_HI.wav",
        "AudioMP3/1001_D_A_X.mp3",
    ]
    table = "cremad_VideoDemographics.csv"
    _, facts = imported("crema_d", tmp_path, table, "VideoDemographics.csv", files)
    assert facts == [("1001", "m", 51), ("1002", "f", 21)]
