import datetime
import zipfile

import openpyxl
import pandas as pd
import pytest

from trustgraph.core.errors import InputError, LimitError
from trustgraph.files import read_rows

RATINGS = [["User", "Item", "Rating"], [7, "007", 4.5], [], ["Zoë ", "NA", 0]]
EXPECTED = [["7", "007", 4.5], ["Zoë", "NA", 0]]
EDGES = [["source", "target"], ["a", "b"]]


@pytest.fixture
def workbook(tmp_path):
    def workbook(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return workbook


def test_a_sheet_with_a_title(workbook):
    path = workbook(one=[["My ratings"], [], *RATINGS], empty=[])
    assert read_rows(ratings=path).ratings.to_numpy().tolist() == EXPECTED


def test_a_table_away_from_the_corner_keeps_its_row_numbers(workbook):
    path = workbook(one=[[], [], *([None, None, *row] for row in [*RATINGS, ["a", "b", "bad"]])])
    with pytest.raises(InputError, match="row 7: the rating 'bad'"):
        read_rows(ratings=path)


def test_dates_in_a_sheet(workbook):
    path = workbook(one=[["a", "x", 5, datetime.datetime(2024, 2, 1, 9)], ["a", "x", 1, datetime.date(2024, 1, 2)]])
    assert read_rows(ratings=path).ratings["rating"].tolist() == [5]


def test_sheets_are_found_by_name_or_header(workbook):
    path = workbook(Trust=EDGES, Distrust=[EDGES[0], ["a", "c"]], other=RATINGS)
    rows = read_rows(trust=path, distrust=path, ratings=path)
    assert rows.statements.to_numpy().tolist() == [["a", "b", 1], ["a", "c", -1]]
    assert rows.ratings.to_numpy().tolist() == EXPECTED


def test_a_choice_of_sheets_is_left_to_the_user(workbook):
    path = workbook(old=EDGES, new=[EDGES[0], ["a", "c"]])
    with pytest.raises(InputError, match=r"'old', 'new'.*--sheet"):
        read_rows(trust=path)
    with pytest.raises(InputError, match="no sheet 'newer'"):
        read_rows(trust=path, sheet="newer")
    assert list(read_rows(trust=path, sheet="new").users) == ["a", "c"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [([], "has no rows"), ([EDGES[0], [1234567890123456789, "b"]], "row 2: .*rounded"), ([*EDGES, ["c"]], "missing")],
)
def test_bad_sheets(workbook, rows, message):
    with pytest.raises(InputError, match=message):
        read_rows(trust=workbook(one=rows))


def test_one_far_cell_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "a", "b"
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(LimitError, match="cells in a sheet"):
        read_rows(trust=tmp_path / "far.xlsx")


def test_another_zip_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "edges.zip", "w") as archive:
        archive.writestr("edges.csv", "a,b\n")
    with pytest.raises(InputError, match="unpack it"):
        read_rows(trust=tmp_path / "edges.zip")


def test_parquet_with_an_index_and_row_groups(tmp_path):
    times = pd.to_datetime(["2024-02-01", "2024-01-01", "2024-01-01"])
    frame = pd.DataFrame({"user": [7, 7, 8], "item": ["x", "x", " y"], "rating": [5, 1, 2], "timestamp": times})
    frame.set_index(["user", "item"]).to_parquet(tmp_path / "ratings", row_group_size=1)
    assert read_rows(ratings=tmp_path / "ratings").ratings.to_numpy()[:, :3].tolist() == [["7", "x", 5], ["8", " y", 2]]


def test_cut_files_are_refused(workbook, save):
    for whole in (workbook(one=EDGES).read_bytes(), pd.DataFrame({"source": ["a"], "target": ["b"]}).to_parquet()):
        with pytest.raises(InputError, match="cut short"):
            read_rows(trust=save(whole[:-30]))
