import shutil

import pytest

from pyfeat.corpus.commonvoice import read_language
from pyfeat.corpus.traits import Band
from pyfeat.errors import UserError
from pyfeat.tsv import read_tsv
from pynnet import Predictor
from pynnet.recipe.work import Work
from tests.helpers import Recipe, sets

TRAITS = ["gender", "age", "accent", "language"]
TABLE = 'client_id\tpath\tsentence\tage\tgender\naa\t1.mp3\t"Well, no\tteens\tmale\nbb\t2\tx\t\t\n'


def read(folder, text):
    (folder / "validated.tsv").write_text(text, newline="")
    return read_language(folder, TRAITS)


@pytest.mark.parametrize(
    ("release", "genders", "americans"), [("cv6.1", 67, 35), ("cv_recent", 86, 76)]
)
def test_releases_give_the_same_labels(mini_corpus, tmp_path, release, genders, americans):
    table = mini_corpus.parent / "layouts" / f"{release}_validated.tsv"
    labels = read(tmp_path, table.read_text()).labels
    assert (set(labels["gender"].values()), len(labels["gender"])) == ({"f", "m"}, genders)
    assert {Band(13, 19), Band(40, 49)} < set(labels["age"].values())
    assert list(labels["accent"].values()).count("us") == americans
    assert "indian" in labels["accent"].values()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TABLE.replace("\n", "\r\n\r\n"),
        "My subset\n" + TABLE.replace("age\tgender", "Age\tGender").replace("male", "Male"),
        TABLE.replace('"Well, no', '"""Well; no"').replace("\t", ";"),
        TABLE + "aa\t1.mp3\tagain\tteens\tmale\n",
    ],
)
def test_a_table_that_was_saved_again_reads_the_same(tmp_path, text):
    expected = read(tmp_path, TABLE)
    assert expected.files()[1].endswith("clips/2.mp3")
    assert read(tmp_path, text) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [(TABLE.replace("client_id", "who"), "column client_id"), (TABLE + "\t3.mp3\n", "line 4")],
)
def test_a_table_without_speakers_is_refused(tmp_path, text, cause):
    with pytest.raises(UserError, match=cause):
        read(tmp_path, text)


def test_the_recipe_learns_a_third_trait_and_never_packs_words(mini_corpus, tmp_path):
    """The sample's one language is dealt into two made-up ones, which follow its genders."""
    source = mini_corpus.parent / "commonvoice-mini/et"
    header, *lines = (source / "validated.tsv").read_text().splitlines(keepends=True)
    lines[::7] = (line.replace("twenties", "teens") for line in lines[::7])
    for name in ("xx", "yy-ZZ"):
        shutil.copytree(source / "clips", tmp_path / "release" / name / "clips")
        own = (
            k.replace("\tet\t", f"\t{name}\t") for k in lines if ("female" in k) == (name == "xx")
        )
        (tmp_path / "release" / name / "validated.tsv").write_text(header + "".join(own))
    recipe = Recipe(tmp_path / "work")
    call = "--recipe", "commonvoice", "--corpus", tmp_path / "release"
    sizes = sets("ubm.gaussians=4", "ivector.dim=10", "ivector.passes=1")
    recipe.run(*call, *sizes, "--systems", "mullins_vote_words,xavier_svm")
    work = Work(recipe.work)
    assert work.traits["language"].classes == ("xx", "yy-zz")
    assert "minor" not in work.traits  # the only minors it may have are among the teens
    level = recipe.score("majority", "language", "accuracy")
    assert recipe.score("mullins_vote_words", "language", "accuracy") > level >= 0.5
    assert "mullins_vote_words" not in work.winners().values()
    metrics = {row["metric"] for row in read_tsv(work.results_file)}
    assert {"precision", "recall", "specificity", "f1", "mse", "rmse"} < metrics
    (row,) = Predictor(recipe.exp / "model").predict(work.sets["test"].files()[0])
    assert (row["language"] in ("xx", "yy-zz"), row["p_minor"]) == (True, None)


def test_a_speakers_labelled_clips_are_kept_first(tmp_path):
    read(tmp_path, TABLE + "bb\t3.mp3\tx\tfifties\tfemale\n")
    assert read_language(tmp_path, per_speaker=1).labels["gender"] == {"aa-1": "m", "bb-3": "f"}
