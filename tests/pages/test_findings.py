"""The pages of reports, rings and calibration, in a browser."""

import pandas as pd
import pytest

from tests.browser import chromium, tab  # noqa: F401
from tests.verdicts.worlds import START, market, snapshot
from trustgraph.pages import write_page

ODD = ["</script><script>window.ran=1</script>", "<img src=x onerror=window.ran=1>", "$$x$$", "@details{safe}", "王"]


@pytest.fixture(scope="module")
def view():
    ring = [(a, b, 1, START + 9e6) for a in ODD for b in ODD if a != b]
    return snapshot([*market(), *ring, ("u020", ODD[0], 1, START), ("u021", ODD[0], -1, START + 1e7)]).calibrated()


@pytest.mark.parametrize(
    ("page", "plots", "words"),
    [
        (lambda view: view.report(ODD[0]).html(), 2, ["Verdict: ", *ODD]),
        (lambda view: view.rings_html(), 1, ["5 accounts trust each other 20 times", *ODD]),
        (lambda view: view.calibrate().html(), 1, ["counting"]),
    ],
    ids=["report", "rings", "calibration"],
)
def test_a_page_draws_offline_and_ids_stay_text(view, tab, tmp_path, page, plots, words):  # noqa: F811
    write_page(page(view), tmp_path / "page.html")
    tab.page.goto((tmp_path / "page.html").as_uri())
    shown = " ".join(tab.page.locator("h1, p, td").all_text_contents())
    assert [word for word in words if word not in shown] == []
    assert tab.page.evaluate("window.ran") is None
    assert tab.page.locator("script, img").count() == 0
    assert tab.page.locator("svg.picture[aria-label]:has(polyline)").count() == plots
    assert tab.outside == tab.errors == tab.console_errors == []


def test_a_reports_chart_has_a_point_for_each_figure(view, tab):  # noqa: F811
    report = view.report("u020")
    tab.page.set_content(report.html())
    points = tab.page.get_by_role("img", name="The standing over time").locator("g:has(> title)")
    history = report.history
    assert points.all_text_contents() == [f"{row.time:%Y-%m-%d}: {row.standing:.4g}\n" for row in history.itertuples()]
    boxes = pd.DataFrame([point.bounding_box() for point in points.all()])
    assert boxes["x"].is_monotonic_increasing
    assert boxes["y"].corr(history["standing"]) == pytest.approx(-1, abs=1e-4)
