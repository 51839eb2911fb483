"""The report and `voxage compare`, as users reach them."""

import shutil
from html.parser import HTMLParser

import numpy as np
import pytest

from pyfeat.corpus.tables import read_table
from pynnet.report.breakdowns import _parts
from pynnet.text_tables import latex
from tests.helpers import QUICK, Recipe, sets, voxage

MARKUP = "<img/src=x>&amp;{{7*7}}$\\x_%"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.links, self.texts = [], []
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        assert tag not in ("script", "link")
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, text):
        self.texts.append(text.strip())


def test_the_page_stands_alone_and_starts_with_the_answer(finished):
    page = Page(finished.exp / "report.html")
    assert all(link.startswith(("data:image/svg+xml", "#")) for link in page.links)
    assert str(finished.work.parent) not in "".join(page.texts)
    first = page.texts[: page.texts.index("All systems")]
    assert f"{100 * finished.score('best', 'age_group', 'accuracy'):.1f}" in first
    assert f"{finished.score('best', 'age', 'mae'):.2f}" in first
    assert "Too few speakers to tell" in first
    figures = {path.stem for path in finished.exp.glob("report/*.pdf")}
    assert {"by_age_gender", "predicted_age_best", "learning_ivector_dnn_age", "pitch"} < figures
    assert len(figures) == sum(link.startswith("data:") for link in page.links)
    tables = {path.stem for path in finished.exp.glob("report/*.tex")}
    assert {"answer", "systems_test_all", "confusion_gender_best", "corpus", "time"} < tables


def test_pitch_falls_from_children_to_men(finished):
    pitch = read_table(finished.exp / "utt2pitch", float)
    assert len(pitch) == 32 * 3
    assert pitch["s00-0"] > 220 > 160 > pitch["s07-0"]


def test_a_breakdown_retrains_nothing_and_ids_and_labels_stay_text(corpus, tmp_path):
    own = shutil.copytree(corpus, tmp_path / "corpus")
    for name, old in (("utt2spk", " s"), ("spk2age", "s"), ("spk2gender", "s")):
        (own / name).write_text((own / name).read_text().replace(old, old + MARKUP))
    speakers = read_table(own / "spk2age", str)
    (own / "spk2school").write_text("".join(f"{name} [{MARKUP}]\n" for name in speakers))
    recipe = Recipe(tmp_path / "work")
    call = ["--corpus", own, *QUICK, "--systems", "baseline", *sets("report.by=schol")]
    assert "no column schol, spk2schol" in recipe.run(*call, status=1).stderr
    assert recipe.run(*sets("report.by=school,speaker")).ran == ["make_report", "pack_model"]
    page = Page(recipe.exp / "report.html")
    assert "x" not in page.links
    assert f"[{MARKUP}]" in page.texts
    assert any(text.startswith(f"s{MARKUP}") for text in page.texts)
    assert r"{[}\textless{}img" in (recipe.exp / "report/by_column_school_age.tex").read_text()


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["b", "a", "b", ""], {"a": 1, "b": 2, "(none)": 1}),
        (["10", "9", "9,5"], {"9": 1, "9.5": 1, "10": 1}),
        (["07", "7"], {"07": 1, "7": 1}),
        (range(20), {f"{low} to {low + 3}": 4 for low in range(0, 20, 4)}),
    ],
)
def test_a_column_is_cut_into_parts_that_hold_each_utterance_once(values, expected):
    labels = dict(enumerate(values))
    parts = {name: inside for name, inside in _parts(labels, labels) if inside.any()}
    assert [(name, inside.sum()) for name, inside in parts.items()] == list(expected.items())
    np.testing.assert_array_equal(sum(parts.values()), 1)


def test_speakers_with_numbers_for_ids_are_not_binned():
    labels = {number: str(number) for number in range(20)}
    assert {name for name, inside in _parts(labels, labels, True) if inside.any()} == {
        *labels.values()
    }


def test_latex_takes_no_cell_for_a_command():
    line = latex([["a", "b"], ["*50%", "\\input{x}&#"]]).splitlines()[4]
    assert line == r"{*}50\% & \textbackslash{}input\{x\}\&\# \\"


def test_compare_gives_the_paired_difference(finished):
    lines = voxage("compare", finished.work, "ivector_dnn_age", "baseline").stdout.splitlines()
    ours, theirs = (finished.score(name, "age", "mae") for name in ("ivector_dnn_age", "baseline"))
    words = next(line for line in lines if line.startswith("age mae")).split()
    assert [float(words[k]) for k in (2, 4, 6)] == pytest.approx(
        [ours, theirs, ours - theirs], abs=0.006
    )
    assert not any(line.startswith("gender") for line in lines)
    same = voxage("compare", finished.work, "best", "best", "--on", "dev", "--subset", "minors")
    assert "+0.0 (+0.0 to +0.0)" in same.stdout


def test_compare_reads_another_work_folder_if_it_fits(finished, tmp_path):
    other = shutil.copytree(finished.exp / "systems/baseline", tmp_path / "other")
    call, text = ("compare", finished.work, "baseline", other), (other / "test.tsv").read_text()
    assert "+0.00 (+0.00 to +0.00)" in voxage(*call).stdout
    (other / "test.tsv").write_text(text.replace("9to12", "9to11"))
    assert "other classes of age_group" in voxage(*call, status=1).stderr
    shutil.copy(other / "dev.tsv", other / "test.tsv")
    assert "other utterances" in voxage(*call, status=1).stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [(["basline", "best"], "did you mean baseline"), (["best", "best", "--subset", "x"], "minors")],
)
def test_compare_names_a_wrong_word(finished, words, message):
    assert message in voxage("compare", finished.work, *words, status=1).stderr
    assert "no work folder" in voxage("compare", finished.exp, *words, status=1).stderr


def test_compare_takes_the_majority_class(finished):
    level = 100 * finished.score("majority", "minor", "accuracy")
    lines = voxage("compare", finished.work, "majority", "best").stdout.splitlines()
    (line,) = (line for line in lines if line.startswith("minor accuracy"))
    assert float(line.split()[2]) == pytest.approx(level, abs=0.06)
