from datetime import UTC, datetime, timedelta, timezone

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from trustgraph.core.errors import InputError
from trustgraph.files import read_rows
from trustgraph.tables.times import one_time

HEADER = "user;item;rating;time\n"


@pytest.mark.parametrize(
    ("later", "earlier"),
    [
        ("10", "9"),
        ("1700000000000000001", "1700000000000000000"),
        ("3,5", "3,25"),
        ("2024-01-02", "2023-12-31"),
        ("2024/1/10", "2024/1/9"),
        ("2024-01-01T10:00:00-05:00", "2024-01-01T12:00:00Z"),
        ("01/02/2024", "31/01/2024"),
        ("2/1/2024", "1/31/2024"),
        ("01.02.2024", "31.01.2024"),
        ("2/1/24", "1/31/24"),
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


@pytest.fixture
def times(save):
    """What a column of these cells gives, as text in UTC."""

    def times(*cells, **options):
        text = HEADER + "".join(f"u{row};x;1;{cell}\n" for row, cell in enumerate(cells))
        ratings = read_rows(ratings=save(text), **options).ratings
        return [None if pd.isna(time) else f"{time:%Y-%m-%d %H:%M}" for time in ratings.get("time", [])]

    return times


def local(pattern):
    """A writer for strftime's pattern, with %: for the offset as +05:30, and %~ for it as +5:30 or -8."""

    def write(time):
        hours, minutes = f"{time:%z}"[:3], f"{time:%z}"[3:]
        short = f"{hours[0]}{abs(int(hours))}" + f":{minutes}" * (minutes != "00")
        return time.strftime(pattern.replace("%:", f"{hours}:{minutes}").replace("%~", short))

    return write


def in_utc(pattern):
    return lambda time: time.astimezone(UTC).strftime(pattern)


def since(year, month, day, unit):
    return lambda time: str(
        (time - datetime(year, month, day, tzinfo=UTC)) // timedelta(microseconds=1) * unit // 10**6
    )


SPELLINGS = [
    (datetime.isoformat, None),
    (local("%Y-%m-%d %H:%M:%S.%f%z"), None),
    (local("%Y%m%dT%H%M%S%z"), None),
    (local("%Y-%m-%dT%H:%M:%S%:[Some/City]"), None),
    (local("%Y-%m-%d %H:%M:%S %z LMT"), None),
    (local("%a %b %d %Y %H:%M:%S GMT%z (Some Standard Time)"), None),
    (local("%a, %d %b %Y %H:%M:%S %z"), None),
    (local("%a %b %d %H:%M:%S %z %Y"), None),
    (local("%d/%b/%Y:%H:%M:%S %z"), None),
    (local("%Y/%m/%d %I:%M:%S %p GMT%~"), None),
    (local("%A, %B %d, %Y at %I:%M:%S%p UTC%~"), None),
    (local("%d.%m.%Y %H:%M:%S %:"), "dmy"),
    (local("%m/%d/%y %I:%M:%S %p GMT%~"), "mdy"),
    (local("%y-%m-%d %H:%M:%S UTC%:"), "ymd"),
    (local("%Hh%M.%S %j/%Y GMT%z"), "%Hh%M.%S %j/%Y GMT%z"),
    (in_utc("%H:%M:%S, %d %B %Y (UTC)"), None),
    (in_utc("%Y-%m-%dT%H:%M:%SZ"), None),
    (in_utc("%Y%m%d%H%M%S"), None),
    (
        lambda time: f"{time.astimezone(timezone(timedelta(hours=-8))):%a %b %d %H:%M:%S PST %Y}",
        None,
    ),
    *((since(1970, 1, 1, unit), None) for unit in (1, 10**3, 10**6)),
    (since(1970, 1, 1, 10**9), "nanoseconds"),
    (since(1, 1, 1, 10**7), "ticks"),
    (since(1601, 1, 1, 10**7), "ticks since 1601-01-01"),
    (lambda time: repr(time.timestamp() / 86400 + 25569), "spreadsheet"),
]
ZONES = st.integers(-48, 56).map(lambda quarters: timezone(timedelta(minutes=15 * quarters)))
INSTANTS = st.builds(datetime.fromtimestamp, st.integers(4 * 10**8, 17 * 10**8), ZONES)


@pytest.mark.parametrize(("write", "time_format"), SPELLINGS, ids=map(str, range(len(SPELLINGS))))
@settings(derandomize=True, deadline=None, max_examples=12, suppress_health_check=list(HealthCheck))
@given(instants=st.lists(INSTANTS, min_size=1, max_size=30))
def test_any_instant_is_read_back_from_each_spelling_and_zone(write, time_format, instants):
    frame = pd.DataFrame({"user": range(len(instants)), "item": "x", "time": list(map(write, instants))})
    assert read_rows(events=frame, time_format=time_format).events["time"].tolist() == instants
    assert time_format or one_time(write(instants[0])) == instants[0].timestamp()


@pytest.mark.parametrize(
    ("cells", "hint", "time_format", "expected"),
    [
        (["22-11-19", "23-02-16"], "--time-format ymd or --time-format dmy", "ymd", "2022-11-19 00:00"),
        (["22-11-19", "23-02-16"], "--time-format ymd or --time-format dmy", "%d-%m-%y", "2019-11-22 00:00"),
        (["45000.25", "45001"], "--time-format spreadsheet or --time-format order", "spreadsheet", "2023-03-15 06:00"),
        (["638144568000000000"], "--time-format nanoseconds or --time-format ticks", "ticks", "2023-03-15 06:00"),
        (["69400800"], "--time-format 'UNIT since DATE'", "seconds since 2021-01-01", "2023-03-15 06:00"),
        (["86400", "1700000000"], "line 2: .*--time-format UNIT", "seconds", "1970-01-02 00:00"),
        (["15.03.2023 06.00"], "--time-format", "%d.%m.%Y %H.%M", "2023-03-15 06:00"),
    ],
)
def test_where_two_readings_fit_the_user_chooses(times, cells, hint, time_format, expected):
    with pytest.raises(InputError, match=hint):
        times(*cells)
    assert times(*cells, time_format=time_format)[0] == expected


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        (["1700000000", "1700000001", "1700000002000"], {}, "line 4: .*in its column's unit"),
        (["13/01/2024", "14/01/2024", "01/15/2024"], {}, "line 4: .*not of its column's form"),
        (["2024-01-31 10:00 CST"], {}, "names several: write its offset"),
        (["2024-01-31 10:00 IST"], {"time_format": "%Y-%m-%d %H:%M IST"}, "names several"),
        (["2024-01-31 10:00+25:00"], {}, "zone"),
        (["2024-02-30"], {}, "not a date"),
        (["2024-01-31 25:00"], {}, "not a date"),
        (["2024-01-31 13:00 AM"], {}, "not a date"),
        (["01/31/2024"], {"day_first": True}, "not a date of the form dmy"),
        (["2024-01-31"], {"time_format": "iso"}, "no time format"),
        (["2024-01-31"], {"time_format": "%Q"}, "can't be used"),
        (["5"], {"time_format": "days since 2024-13-01"}, "can't be used"),
    ],
)
def test_a_cell_that_does_not_fit_its_column_is_named(times, cells, options, message):
    with pytest.raises(InputError, match=message):
        times(*cells, **options)


def test_a_pattern_that_spells_out_a_zone_still_obeys_it(times):
    assert times("31.1.2024 4:00 EST", time_format="%d.%m.%Y %H:%M EST") == ["2024-01-31 09:00"]


def test_the_day_order_leaves_other_dates_alone(times):
    assert times("2024-02-01", day_first=True) == times("Feb 1st, 2024", day_first=True) == ["2024-02-01 00:00"]
    assert times("202402010000") == times("02 1, 2024", day_first=False) == ["2024-02-01 00:00"]


@pytest.mark.parametrize(
    ("known", "unknown"),
    [
        ("1706695200", ["0", "-1", "nan", "\\N"]),
        ("2024-01-31 10:00", ["NULL", "None", "0001-01-01T00:00:00Z", "0000-00-00"]),
    ],
)
def test_stand_ins_for_no_time_are_counted(times, save, known, unknown):
    assert times(known, *unknown) == ["2024-01-31 10:00", None, None, None, None]
    counts = read_rows(ratings=save(f"{HEADER}a;x;1;{known}\nb;x;1;{unknown[0]}\n")).counts
    assert counts.lines() == ["Read 1 row with no time."]


def test_times_are_never_dropped_without_a_word(times, read, caplog):
    assert times("0", "1", "2") == [] and "only order the rows" in caplog.text and "--time-format" in caplog.text
    assert read(f"{HEADER}a;x;5;18000001\na;x;1;18000000\n", "ratings", time_format="order") == [("a", "x", 5)]
    clock = pd.DataFrame({"user": ["a"], "item": "x", "time": datetime(2024, 1, 31, 10).time()})
    with pytest.raises(InputError, match="not a date"):
        read_rows(events=clock)
    both = read_rows(events=clock.assign(date=pd.Timestamp("2024-01-31")))
    assert both.events["time"][0] == pd.Timestamp("2024-01-31T10:00Z")


def test_a_second_column_of_dates_is_no_id_but_an_address_is(read):
    text = "1706695200000,Wed Jan 31 02:00:00 PST 2024,7,0,1\n"
    assert read(text, "ratings", rating_columns="time=1") == [("7", "0", 1)]
    assert read("10.1.2.3,10.1.2.4,1\n") == [("10.1.2.3", "10.1.2.4", 1)]
