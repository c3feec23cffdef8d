import numpy as np
import pytest

from tests.browser import chromium, tab  # noqa: F401
from tests.pages.pictures import hub, picture, small
from trustgraph.core.errors import InputError
from trustgraph.pages import render, write_page
from trustgraph.pages.drawing import EDGE_STYLES, USER_STYLES
from trustgraph.pages.words import MEANINGS
from trustgraph.reports.explanations import STATUSES

# Each id, and how it should read.
ODD_IDS = {
    id: id
    for id in [
        'o\'neil "the" `tick`',
        "</script><script>window.ran=1</script>",
        "<img src=x onerror=window.ran=1>",
        "<!--<script>",
        "$$x$$",
        "\\(x\\) \\n",
        "[bold]",
        "@details{safe} $x ${y}",
        "{{ 7*7 }}",
        "&amp;lt; &#x27;",
        "=1+1",
        "Zoë 王",
        "x" * 1000,
    ]
} | {"\x1b[31mred\n": "\\x1b[31mred\\n", "a\u202eb\u2028": "a\\u202eb\\u2028"}

VIEW = "Object.values(Bokeh.index)[0]"


@pytest.fixture
def show(tab, tmp_path):  # noqa: F811
    """Opens a picture, gives the frame that holds it, and afterwards checks that the browser saw nothing wrong."""

    def show(drawn, notebook=False):
        html = render(drawn, notebook)
        write_page(f'<meta charset="utf-8">{html}' if notebook else html, tmp_path / "page.html")
        tab.page.goto((tmp_path / "page.html").as_uri())
        frame = tab.page.frames[-1]
        frame.wait_for_function("() => window.Bokeh?.documents[0]?.is_idle")
        return frame

    yield show
    assert tab.outside == tab.errors == tab.console_errors == []


def column(frame, model, name):
    script = "([model, name]) => Array.from(Bokeh.documents[0].get_model_by_name(model).data[name])"
    return frame.evaluate(script, [model, name])


def hover(frame, model, row):
    """Point at a user or an arrowhead, and give the tooltip's text."""
    place = [column(frame, model, axis)[row] for axis in "xy"]
    x, y = frame.evaluate(f"([x, y]) => [{VIEW}.frame.x_scale.compute(x), {VIEW}.frame.y_scale.compute(y)]", place)
    frame.locator(".bk-events").hover(position={"x": x, "y": y}, force=True)
    return frame.locator(".bk-tooltip-content:visible").text_content()


def test_a_page_has_its_words_a_legend_and_details_on_hover(show):
    frame = show(small())
    assert frame.title() == frame.inner_text("h1") == "Should ann trust eve?"
    assert frame.inner_text("#caption") == small().caption
    legend = frame.locator(".bk-Legend .bk-label").all_text_contents()
    assert sorted(legend) == sorted([*MEANINGS.values(), "asked about", "trust", "distrust", "inferred"])
    assert column(frame, "headings", "text") == ["", "1 hop", "2 hops", "3 hops", "4 hops", "no path"]
    assert hover(frame, "users", 1) == "eve\ninferred trust\nweight 0.07969\nopposition 0.2127"
    # Of ann–mal, cy–eve and bo–fay, only eve's own edge stands out.
    assert column(frame, "distrust", "alpha") == [0.08, 0.85, 0.08]
    assert hover(frame, "distrust", 0) == "ann distrusts mal\nweight 1"


@pytest.mark.parametrize("notebook", [False, True])
def test_ids_stay_text(show, notebook):
    users = [("me", 0, "source", 0, 0), *((id, 1, "direct", 1, 0) for id in ODD_IDS)]
    everything, as_read = " ".join(list(ODD_IDS)[:11]), " ".join(list(ODD_IDS.values())[:11])
    words = {"title": everything, "caption": everything, "left_out": everything, "focus": "$$x$$"}
    frame = show(picture(users, [("me", id, "trust", 1) for id in ODD_IDS], **words), notebook)
    assert frame.title() == as_read
    assert [frame.text_content(part) for part in ("h1", "#caption", "#left-out")] == [as_read] * 3
    assert frame.locator("td:first-child").all_text_contents()[1:] == list(ODD_IDS.values())
    for row, text in enumerate(ODD_IDS.values()):
        assert hover(frame, "users", row + 1).startswith(f"{text}\ntrusted directly")
    assert hover(frame, "trust", 2) == "me trusts <img src=x onerror=window.ran=1>\nweight 1"
    assert {"$$x$$", "[bold]", "\\(x\\) \\n", "&amp;lt; &#x27;"} <= set(column(frame, "labels", "text"))
    assert frame.evaluate("window.ran") is None


def test_a_notebook_fragment_cannot_reach_the_notebook(show):
    frame = show(small(), notebook=True)
    assert frame.evaluate("() => { try { return parent.document.title } catch (error) { return error.name } }") == (
        "SecurityError"
    )
    assert frame.evaluate("document.documentElement.scrollHeight <= innerHeight")


def test_a_hub_says_what_it_left_out_and_zooms_in_proportion(show):
    frame = show(hub())
    assert frame.inner_text("#left-out") == hub().left_out
    spans = f"() => [{VIEW}.model.x_range, {VIEW}.model.y_range].map((range) => range.end - range.start)"
    before = frame.evaluate(spans)
    hover(frame, "users", 0)
    frame.page.keyboard.down("Control")
    frame.page.mouse.wheel(0, -300)
    frame.wait_for_function(f"() => ({spans})()[0] < {before[0]}")
    across, down = np.divide(frame.evaluate(spans), before)
    assert across == pytest.approx(down)


def test_a_user_with_no_edges_gets_a_page(show):
    assert hover(show(picture([("me", 0, "source", np.nan, np.nan)], [])), "users", 0) == "me\npoint of view"


def test_nothing_is_told_apart_by_colour_alone():
    assert set(USER_STYLES) == set(MEANINGS) == {"source", "member", "outsider", *STATUSES}
    assert len({marker for marker, *_ in USER_STYLES.values()}) == len(USER_STYLES)
    assert len({tuple(dashes) for dashes, *_ in EDGE_STYLES.values()}) == 3


def test_a_page_that_cannot_be_written_gets_a_sentence(tmp_path):
    with pytest.raises(InputError, match=r"Can't write .*page\.html: No such file"):
        write_page("", tmp_path / "missing" / "page.html")
