from itertools import combinations

import numpy as np
import pytest

from tests.browser import chromium, tab  # noqa: F401
from tests.pages.pictures import hub, picture, small
from trustgraph.core.errors import InputError
from trustgraph.pages import render, write_page
from trustgraph.pages.styles import EDGE_STYLES, USER_STYLES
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


@pytest.fixture
def show(tab, tmp_path):  # noqa: F811
    """Opens a picture, gives the frame that holds it, and afterwards checks that the browser saw nothing wrong."""

    def show(drawn, notebook=False):
        html = render(drawn, notebook)
        write_page(f'<meta charset="utf-8">{html}' if notebook else html, tmp_path / "page.html")
        tab.page.goto((tmp_path / "page.html").as_uri())
        frame = tab.page.locator("iframe").element_handle().content_frame() if notebook else tab.page.main_frame
        # A sandboxed frame has a process of its own, and is blank at first.
        frame.wait_for_selector("h1", state="attached")
        frame.wait_for_load_state()
        return frame

    yield show
    assert tab.outside == tab.errors == tab.console_errors == []


def hover(frame, kind, row):
    """Point at a user or an arrowhead, and give the title that the browser shows."""
    frame.locator(f".{kind} > path").nth(row).hover()
    return frame.locator(":is(.user, .edge):hover > title").text_content()


def opacities(frame, kind):
    return frame.locator(f".edge.{kind}").evaluate_all("edges => edges.map(edge => +getComputedStyle(edge).opacity)")


def test_a_page_has_its_words_a_legend_and_details_on_hover(show):
    frame = show(small())
    assert frame.title() == frame.inner_text("h1") == "Should ann trust eve?"
    assert frame.inner_text("#caption") == small().caption
    legend = frame.locator(".legend span").all_text_contents()
    meanings = [style.meaning for style in USER_STYLES.values()]
    assert sorted(map(str.strip, legend)) == sorted([*meanings, "asked about", "trust", "distrust", "inferred"])
    assert frame.locator(".heading").all_text_contents() == ["", "1 hop", "2 hops", "3 hops", "4 hops", "no path"]
    assert hover(frame, "user", 1) == "eve\ninferred trust\nweight 0.07969\nopposition 0.2127"
    # Of ann–mal, cy–eve and bo–fay, only eve's own edge stands out.
    assert opacities(frame, "distrust") == [0.1, 1, 0.1]
    assert hover(frame, "distrust", 0) == "ann distrusts mal\nweight 1"


@pytest.mark.parametrize("notebook", [False, True])
def test_ids_stay_text(show, notebook):
    users = [("me", 0, "source", 0, 0), *((id, 1, "direct", 1, 0) for id in ODD_IDS)]
    everything, as_read = " ".join(list(ODD_IDS)[:11]), " ".join(list(ODD_IDS.values())[:11])
    words = {"title": everything, "caption": everything, "left_out": everything, "focus": "$$x$$"}
    frame = show(picture(users, [("me", id, "trust", 1) for id in ODD_IDS], **words), notebook)
    assert frame.title() == as_read
    assert [frame.text_content(part) for part in ("h1", "#caption", "#left-out")] == [as_read] * 3
    arrows, users = frame.locator("table").all()
    assert users.locator("td:first-child").all_text_contents()[1:] == list(ODD_IDS.values())
    assert arrows.locator("td:nth-child(2)").all_text_contents() == list(ODD_IDS.values())
    # No pointing here: it wakes Playwright's own listeners, of which a frame that allows no script complains.
    titles = frame.locator(".user > title").all_text_contents()[1:]
    assert titles == [f"{text}\ntrusted directly\nweight 1\nopposition 0" for text in ODD_IDS.values()]
    titles = frame.locator(".edge > title").all_text_contents()
    assert titles == [f"me trusts {text}\nweight 1" for text in ODD_IDS.values()]
    assert {"$$x$$", "[bold]", "\\(x\\) \\n", "&amp;lt; &#x27;"} <= set(frame.locator(".label").all_text_contents())
    assert frame.evaluate("window.ran") is None
    assert frame.locator("script, img").count() == 0


def test_a_notebook_fragment_cannot_reach_the_notebook(show):
    frame = show(small(), notebook=True)
    assert frame.evaluate("() => { try { return parent.document.title } catch (error) { return error.name } }") == (
        "SecurityError"
    )
    assert frame.evaluate("document.documentElement.scrollHeight <= innerHeight")


def test_a_hub_says_what_it_left_out_and_no_label_hides_another(show):
    frame = show(hub())
    assert frame.inner_text("#left-out") == hub().left_out
    boxes = frame.locator(".label").evaluate_all("labels => labels.map(one => one.getBoundingClientRect().toJSON())")
    assert len(boxes) == len(hub().users)
    for one, other in combinations(boxes, 2):
        assert any(a["right"] < b["left"] or a["bottom"] < b["top"] for a, b in ((one, other), (other, one)))


def test_a_user_with_no_edges_gets_a_page(show):
    assert hover(show(picture([("me", 0, "source", np.nan, np.nan)], [])), "user", 0) == "me\npoint of view"


def test_nothing_is_told_apart_by_colour_alone():
    assert set(USER_STYLES) == {"source", "member", "outsider", *STATUSES}
    assert len({style.shape for style in USER_STYLES.values()}) == len(USER_STYLES)
    assert len({style.dashes for style in EDGE_STYLES.values()}) == 3


def test_a_page_that_cannot_be_written_gets_a_sentence(tmp_path):
    with pytest.raises(InputError, match=r"Can't write .*page\.html: No such file"):
        write_page("", tmp_path / "missing" / "page.html")
