import csv
import io
from datetime import date

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyfeat.errors import UserError
from pyfeat.listing import sheets
from pyfeat.listing.clips import Parts
from pynnet.prediction.inputs import entries_of

ROWS = [["a b.wav", "007", "7,5"], ["ä.wav", "8", ""]]


def sheet(folder, content):
    (folder / "t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return entries_of(str(folder / "t.csv"), None, (), Parts())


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
    assert [list(entry.cells.values()) for entry in found] == ROWS
    assert found[0].clip.source == str(folder / "a b.wav")


def test_unquoted_tabs_keep_their_quotes(tmp_path):
    found = sheet(tmp_path, 'path\tsentence\na\t"Well, he said\nb\tand left."\n')
    assert [entry.cells["sentence"] for entry in found] == ['"Well, he said', 'and left."']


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


def test_a_workbook_gives_what_its_owner_sees(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["notes"])
    visits = book.create_sheet("Visits")
    for row in (
        ["Our study"],
        [],
        ["File", "id", "age", "born"],
        ["a.wav", 7, 7.1, date(2019, 3, 4)],
    ):
        visits.append(row)
    visits["B4"].number_format, visits["C4"].number_format = "000", "0.00"
    book.save(tmp_path / "t.xlsx")
    (entry,) = entries_of(str(tmp_path / "t.xlsx"), None, (), Parts())
    assert list(entry.cells.values()) == ["a.wav", "a.wav", "007", "7.10", "2019-03-04"]
    (tmp_path / "t.xlsx").write_bytes((tmp_path / "t.xlsx").read_bytes()[:-99])
    with pytest.raises(UserError, match="no whole xlsx"):
        entries_of(str(tmp_path / "t.xlsx"), None, (), Parts())


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_ROWS", "MAX_CELLS"])
def test_a_table_over_a_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(sheets, limit, 3)
    with pytest.raises(UserError, match="over the limit of 3"):
        sheet(tmp_path, "path,age\n" + "a.wav,7\n" * 4)
