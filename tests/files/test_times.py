import pytest

from trustgraph.core.errors import InputError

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
        ("1/2/2024 1:00 PM", "1/2/2024 11:00 AM"),
        ("01/02/2025", "02/01/2024"),
    ],
)
def test_the_later_time_wins(read, later, earlier):
    assert read(f"{HEADER}a;x;5;{later}\na;x;1;{earlier}\n", "ratings") == [("a", "x", 5)]


def test_day_order_is_asked_only_where_it_matters(read):
    text = f"{HEADER}a;x;5;01/02/2024\na;x;1;02/01/2024\n"
    with pytest.raises(InputError, match=r"line 3: .*--day-first or --no-day-first"):
        read(text, "ratings")
    assert read(text, "ratings", day_first=True) == [("a", "x", 5)]
    assert read(text, "ratings", day_first=False) == [("a", "x", 1)]
    assert read(text + "b;x;2;13/01/2024\n", "ratings")[0] == ("a", "x", 5)
    assert read(text.replace(";1;", ";5;"), "ratings") == [("a", "x", 5)]


@pytest.mark.parametrize("time", ["", "soon", "today", "45300", "2024-13-45"])
def test_an_unreadable_time_stops_only_a_repeat(read, time):
    text = f"{HEADER}a;x;5;2024-01-01\na;x;1;{time}\n"
    with pytest.raises(InputError, match=r"line 3: .*--rating-columns time=none"):
        read(text, "ratings")
    assert read(text, "ratings", rating_columns="time=none") == [("a", "x", 1)]
    assert len(read(text.replace("a;x;1", "a;y;1"), "ratings")) == 2


def test_a_date_and_a_clock_time_are_read_together(read):
    text = "user,item,rating,date,time\na,x,5,2024-01-02,09:00\na,x,1,2024-01-01,23:00\na,x,2,2024-01-02,08:00\n"
    assert read(text, "ratings") == [("a", "x", 5)]


def test_two_time_columns_that_disagree(read):
    text = "user,item,rating,created_at,updated_at\na,x,5,1,4\na,x,1,2,3\n"
    with pytest.raises(InputError, match="time=NAME"):
        read(text, "ratings")
    assert read(text, "ratings", rating_columns="time=updated_at") == [("a", "x", 5)]
