"""When a derived value is made again, and how long its maker rests."""

import logging
import threading
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

import trustgraph as tg
from trustgraph.runtime import derived
from trustgraph.runtime.derived import Derived, Pace, Recipe, Rest
from trustgraph.runtime.scheduler import Job, Scheduler


def test_each_value_is_made_again_just_when_one_of_its_inputs_has_changed(example):
    runtime, model = example._runtime, tg.make_model("popularity").fit(example.matrices())

    def values():
        lists, queue = runtime.model(model), runtime.current_queue()
        return {"snapshot": runtime.snapshot(), "findings": runtime._findings.latest, "queue": queue, "lists": lists}

    before = values()
    for change, remade in [
        (lambda: None, ""),
        (lambda: example.create_token("shop", "read"), "queue"),
        (lambda: example.rate("ann", "Dune", 1), "findings queue lists"),
        (lambda: example.distrust("ann", "eve"), "snapshot findings queue lists"),
        (lambda: example.ban("mal"), "snapshot findings queue lists"),
        (lambda: model.fit(example.matrices()), "lists"),
    ]:
        change()
        after = values()
        assert [name for name in after if after[name] is not before[name]] == remade.split()
        before = after
    assert runtime.snapshot().banned == ("mal",)
    pd.testing.assert_frame_equal(example.cases(), tg.connect(driver=example._connection.gateway._driver).cases())


def test_callers_who_gather_share_one_value_and_a_failure_keeps_the_last():
    value, made = Derived(Recipe(lambda now: (now,))), []
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda _: value.of(1, lambda: made.append(1) or object()), range(20)))
    assert len(set(found)) == len(made) == 1
    with pytest.raises(ZeroDivisionError):
        value.of(2, lambda: 1 / 0)
    assert (value.latest, value.is_fresh(1), value.is_fresh(2), value.is_fresh(1, "more")) == (
        found[0],
        True,
        False,
        False,
    )
    value.drop()
    assert (value.latest, value.is_fresh(1)) == (None, False)


@pytest.mark.parametrize(("taken", "seconds"), [(0.1, 1), (2, 6), (100, 20)])
def test_a_rest_is_a_multiple_of_the_work_within_its_bounds(monkeypatch, taken, seconds):
    class Clock:
        now = 1000.0

        def monotonic(self):
            return self.now

    monkeypatch.setattr(derived, "time", clock := Clock())
    rest = Rest(Pace(rest=3, least_rest=1, longest_rest=20))
    assert rest.is_over
    with rest.earned_by():
        clock.now += taken
    clock.now += seconds - 0.01
    assert not rest.is_over
    clock.now += 0.02
    assert rest.is_over


def test_a_job_outlasts_trouble_and_tells_of_it_once(caplog):
    turns, done = [], threading.Event()

    def work():
        turns.append(None)
        if len(turns) <= 3:
            raise tg.ServerError("It is down.")
        done.set()

    scheduler = Scheduler(Job(work, Pace(least_rest=0.001), tells=True))
    with caplog.at_level(logging.INFO, "trustgraph"):
        scheduler.start()
        assert done.wait(60)
        scheduler.close(60)
    assert caplog.messages == ["It is down. Answers come from memory meanwhile.", "Following the database again."]
