import pandas as pd
import pytest

from trustgraph.core.errors import InputError
from trustgraph.files import read_rows

HEADER = "user;item;rating;time\n"


@pytest.mark.parametrize(
    ("later", "earlier"),
    [
        ("10", "9"),
        ("1700000000000000001", "1700000000000000000"),
        ("45300,5", "45300,25"),
        ("2024-01-02", "2023-12-31"),
        ("2024/1/10", "2024/1/9"),
        ("2024-01-01T10:00:00-05:00", "2024-01-01T12:00:00Z"),
        ("01/02/2024", "31/01/2024"),
        ("2/1/2024", "1/31/2024"),
        ("01.02.2024", "31.01.2024"),
        ("01/02/24", "31/01/24"),
        ("1 Feb 2024", "31 Jan 2024"),
        ("Feb 1, 2024", "January 31, 2024"),
        ("1/13/2024 1:00 PM", "1/13/2024 11:00 AM"),
    ],
)
def test_the_later_time_wins(read, later, earlier):
    assert read(f"{HEADER}a;x;5;{later}\na;x;1;{earlier}\n", "ratings") == [("a", "x", 5)]


def test_day_order_is_asked_unless_the_column_settles_it(read):
    text = f"{HEADER}a;x;5;01/02/2024\na;x;1;02/01/2024\n"
    with pytest.raises(
        InputError, match=r"line 2: .*can be read in two orders: choose with --day-first or --no-day-first"
    ):
        read(text, "ratings")
    assert read(text, "ratings", day_first=True) == [("a", "x", 5)]
    assert read(text, "ratings", day_first=False) == [("a", "x", 1)]
    assert read(text + "b;x;2;13/01/2024\n", "ratings")[0] == ("a", "x", 5)
    assert read(f"{HEADER}a;x;5;02/02/2024\n", "ratings") == [("a", "x", 5)]


@pytest.mark.parametrize("time", ["", "soon", "today", "10:00", "45300", "2024-13-45", "2999-01-01", "1066-10-14"])
def test_an_unreadable_time_is_refused_and_a_missing_one_only_in_a_repeat(read, time):
    text = f"{HEADER}a;x;5;2024-01-01\na;x;1;{time}\n"
    with pytest.raises(InputError, match=r"line 3: .*--rating-columns time=none"):
        read(text, "ratings")
    assert read(text, "ratings", rating_columns="time=none") == [("a", "x", 1)]
    assert time or len(read(text.replace("a;x;1", "a;y;1"), "ratings")) == 2


@pytest.mark.parametrize(
    "time",
    ["1706695200", "1706695200000", "1706695200,0", "20240131100000", "31.01.2024 10:00", "2024-01-31T11:00+01:00"],
)
def test_times_are_kept_in_utc(save, time):
    times = read_rows(ratings=save(f"{HEADER}a;x;5;{time}\nb;x;5;\n")).ratings["time"]
    assert times[0] == pd.Timestamp("2024-01-31T10:00Z") and pd.isna(times[1])


def test_small_numbers_only_order_the_rows_and_events_keep_their_last_time(save):
    assert "time" not in read_rows(ratings=save(f"{HEADER}a;x;5;1\nb;x;5;2\n")).ratings
    events = read_rows(events=save("user,item,time\na,x,2024-03-01\na,x,2024-01-01\n")).events
    assert events.iloc[0, 2:].tolist() == [2, pd.Timestamp("2024-03-01T00:00Z")]


def test_a_date_and_a_clock_time_are_read_together(read):
    text = "user,item,rating,date,time\na,x,5,2024-01-02,09:00\na,x,1,2024-01-01,23:00\na,x,2,2024-01-02,08:00\n"
    assert read(text, "ratings") == [("a", "x", 5)]


def test_two_time_columns_that_disagree(read):
    text = "user,item,rating,created_at,updated_at\na,x,5,1,4\na,x,1,2,3\n"
    with pytest.raises(InputError, match="time=NAME"):
        read(text, "ratings")
    assert read(text, "ratings", rating_columns="time=updated_at") == [("a", "x", 5)]
