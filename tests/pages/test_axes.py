import pandas as pd
import pytest

from trustgraph.pages.axes import bar_axis, number_axis, time_axis


@pytest.mark.parametrize(
    ("low", "high", "least_step", "labels"),
    [(0, 1, 0, "0 0.2 0.4 0.6 0.8 1"), (0, 0.0017, 0, "0 0.0005 0.001 0.0015 0.002"), (-1, 2, 1, "1 0 1 2")],
)
def test_numbers_are_marked_in_round_steps(low, high, least_step, labels):
    axis = number_axis(low, high, 100, least_step)
    assert list(axis.ticks.values()) == labels.split()
    assert 0 <= axis.at(low) < axis.at(high) <= 100


@pytest.mark.parametrize(
    ("last", "label", "place"),
    [("2020-01-01", "01 Jan 00:00", 0), ("2020-01-01 05:00", "01 Jan 05:00", 100), ("2400-06-01", "2400-06-01", 100)],
)
def test_times_are_marked_over_any_span(last, label, place):
    axis = time_axis(pd.Timestamp("2020-01-01", tz="UTC"), pd.Timestamp(last, tz="UTC"), 100)
    time, shown = list(axis.ticks.items())[-1]
    assert (shown, axis.at(time)) == (label, place)


@pytest.mark.parametrize(("bars", "marked"), [(1, [0]), (3, [0]), (4, [0, 3]), (24, [0, 23])])
def test_the_last_bar_is_labelled_if_it_is_far_enough_from_the_first(bars, marked):
    assert bar_axis([f"week {at}" for at in range(bars)], 100).ticks == {at: f"week {at}" for at in marked}
