import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyfeat.corpus.sheets import read_sheet
from pyfeat.errors import UserError

ROWS = [["a b.wav", "007", "7,5"], ["ä.wav", "8", ""]]


def sheet(folder, content):
    (folder / "t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_sheet(folder / "t.csv")


@given(
    separator=st.sampled_from(",;\t"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    mark=st.sampled_from(["", "\ufeff"]),
    above=st.sampled_from([[], [["Visits, 2026"], []], [["Audio"], ["", "", ""]]]),
    case=st.sampled_from([str.lower, str.upper, lambda name: f"{name.title()} "]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_way_of_saving_gives_the_same_rows(
    tmp_path_factory, separator, ending, mark, above, case, quoting
):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=ending, quoting=quoting)
    header = [*map(case, ["path", "child", "age"]), ""]
    writer.writerows([*above, header, ROWS[0], ["", "", ""], ROWS[1][:2], []])
    folder = tmp_path_factory.mktemp("sheet")
    found = sheet(folder, mark + text.getvalue())
    assert [list(row.values()) for row in found.rows] == ROWS
    assert found.rows[0][found.column("Child")] == "007"
    assert found.recordings()[0] == str(folder / "a b.wav")


def test_unquoted_tabs_keep_their_quotes(tmp_path):
    found = sheet(tmp_path, 'path\tsentence\na\t"Well, he said\nb\tand left."\n')
    assert [row["sentence"] for row in found.rows] == ['"Well, he said', 'and left."']


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("name,age\nx,7\n", "no column of recordings"),
        ("path,age\n", "no rows"),
        ("path,age\na.wav,7,5\n", "line 2: more cells"),
        ("path,age,Age\na.wav,7,8\n", "two columns named age"),
        ("file,audio\na.wav,b.wav\n", "may both be the audio"),
        ('path,note\na.wav,"open\nb.wav,x\n', "check its quotes"),
        ("path\nä.wav\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_what_is_unclear_names_its_cause(tmp_path, content, cause):
    with pytest.raises(UserError, match=cause):
        sheet(tmp_path, content)
