"""A `Picture` as a Bokeh plot.

Users' text goes into data columns only. Bokeh reads its titles and legend labels as TeX, and its `Div` as HTML.
"""

from typing import Any

import bokeh.models
import numpy as np
import pandas as pd

from trustgraph.pages import words
from trustgraph.pages.layout import Layout, lay_out
from trustgraph.reports.explanations import Picture

# Bokeh's type stubs leave out some of its models.
models: Any = bokeh.models

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, GREEN, RED, ORANGE, GREY, INK = "#0072b2", "#009e73", "#d55e00", "#e69f00", "#767676", "#1a1a1a"

# Marker, fill and outline.
USER_STYLES = {
    "source": ("star", INK, INK),
    "direct": ("circle", BLUE, BLUE),
    "inferred": ("square", GREEN, GREEN),
    "below_cut": ("diamond", "white", GREEN),
    "banned": ("square_cross", "white", RED),
    "distrusted": ("circle_x", "white", RED),
    "opposed": ("inverted_triangle", ORANGE, RED),
    "faint": ("hex", "white", GREY),
    "blocked": ("square_x", "white", GREY),
    "unreached": ("plus", "white", GREY),
    "member": ("triangle", ORANGE, INK),
    "outsider": ("circle_dot", "white", BLUE),
}
# Dashes, colour, and the arrowhead's marker and fill. Later kinds are drawn on top.
EDGE_STYLES = {
    "inferred": ([2, 4], GREEN, "triangle", "white"),
    "trust": ([], BLUE, "triangle", BLUE),
    "distrust": ([9, 5], RED, "triangle_pin", RED),
}

# Bokeh escapes what it puts in place of `@details`.
_TOOLTIP = '<div style="width:max-content;max-width:26em;white-space:pre-wrap;overflow-wrap:anywhere">@details</div>'
_FADE_OTHERS = """
const [user] = cb_data.index.indices.map((row) => users.data.position[row])
for (const source of edges) {
  const {start, end} = source.data
  const shown = (row) => user == null || start[row] == user || end[row] == user
  source.data.alpha = Array.from(start, (_, row) => shown(row) ? 0.85 : 0.08)
  source.change.emit()
}
"""


def draw(picture: Picture) -> Any:
    """The plot, with its legend and tools."""
    users = picture.users.reset_index(drop=True)
    hops = pd.to_numeric(users["hops"]).astype(float)
    hops = hops.where((hops > 0) & (users["status"] != "unreached"), np.inf).mask(users["status"] == "source", 0)
    distances, columns = np.unique(hops, return_inverse=True)
    position = {user: at for at, user in enumerate(users["user"])}
    ends = [(position[edge.source], position[edge.target]) for edge in picture.edges.itertuples()]
    layout = lay_out(columns.tolist(), ends)

    # A fixed frame, zoomed alike in both directions, keeps each arrowhead's angle true.
    plot = models.Plot(
        frame_width=layout.width,
        frame_height=layout.height,
        x_range=models.Range1d(0, layout.width),
        y_range=models.Range1d(layout.height, 0),
        outline_line_color="#dddddd",
        toolbar_location="left",
    )
    headings = {"x": layout.column_centres, "text": list(picture.headings or map(words.heading, distances))}
    _write(plot, "headings", headings, y=20, text_color=GREY, text_font_style="bold")
    edge_items = _draw_edges(plot, picture.edges, np.array(ends).reshape(-1, 2), layout)
    user_items = _draw_users(plot, users, position.get(picture.focus), layout)
    for items in (user_items, edge_items[::-1]):
        legend = models.Legend(items=items, ncols=5, location="top_left", border_line_color=None)
        legend.update(margin=0, padding=4, spacing=10, glyph_width=20 if items is user_items else 44)
        if items:
            plot.add_layout(legend, "above")
    _add_tools(plot)
    return plot


def _write(plot: Any, name: str, columns: dict[str, Any], **style: Any) -> None:
    text = models.Text(x="x", text="text", text_align="center", text_font_size="12px", **style)
    plot.add_glyph(models.ColumnDataSource(columns, name=name), text)


def _draw_edges(plot: Any, edges: pd.DataFrame, ends: np.ndarray, layout: Layout) -> list[Any]:
    items = []
    for kind, (dashes, colour, marker, fill) in EDGE_STYLES.items():
        rows = np.flatnonzero(edges["kind"] == kind)
        if not len(rows):
            continue
        weights = edges["weight"].to_numpy(float)[rows]
        source = models.ColumnDataSource(
            {
                "xs": [layout.curves[row][:, 0].round(1).tolist() for row in rows],
                "ys": [layout.curves[row][:, 1].round(1).tolist() for row in rows],
                "x": layout.heads[rows, 0].round(1),
                "y": layout.heads[rows, 1].round(1),
                # A marker points up, and turns anticlockwise.
                "angle": np.arctan2(-layout.directions[rows, 0], -layout.directions[rows, 1]),
                "width": 0.8 + np.nan_to_num(weights / weights.max()),
                "alpha": np.full(len(rows), 0.85),
                "start": ends[rows, 0],
                "end": ends[rows, 1],
                "details": [words.edge_details(edge) for edge in edges.iloc[rows].itertuples()],
            },
            name=kind,
        )
        stroke = {"line_color": colour, "line_alpha": "alpha"}
        line = models.MultiLine(xs="xs", ys="ys", line_width="width", line_dash=dashes, **stroke)
        head = models.Scatter(marker=marker, size=9, angle="angle", fill_color=fill, fill_alpha="alpha", **stroke)
        items.append(models.LegendItem(label=kind, renderers=[plot.add_glyph(source, line)]))
        plot.add_glyph(source, head, name="arrowheads")
    return items


def _draw_users(plot: Any, users: pd.DataFrame, focus: int | None, layout: Layout) -> list[Any]:
    x, y = layout.users.T
    names = {
        "x": x,
        "y": y,
        "text": words.labels(users["user"]),
        "lift": [-16 if at == focus else -9 for at in users.index],
        "style": ["bold" if at == focus or status == "source" else "normal" for at, status in users["status"].items()],
    }
    backed = {"background_fill_color": "white", "background_fill_alpha": 0.85, "text_color": INK}
    _write(plot, "labels", names, y="y", y_offset="lift", text_baseline="bottom", text_font_style="style", **backed)

    markers, fills, outlines = zip(*(USER_STYLES[status] for status in users["status"]), strict=True)
    columns = {"x": x, "y": y, "marker": markers, "fill": fills, "outline": outlines, "position": users.index}
    details = [words.user_details(user) for user in users.itertuples()]
    source = models.ColumnDataSource({**columns, "details": details}, name="users")
    shape = models.Scatter(marker="marker", size=15, fill_color="fill", line_color="outline", line_width=1.8)
    shapes = plot.add_glyph(source, shape, name="shapes")

    first = {status: at for at, status in reversed(list(users["status"].items()))}
    items = [
        models.LegendItem(label=words.MEANINGS[status], renderers=[shapes], index=first[status])
        for status in USER_STYLES
        if status in first
    ]
    if focus is not None:
        ring = models.Scatter(size=28, fill_color=None, line_color=INK, line_width=1.5)
        drawn = plot.add_glyph(models.ColumnDataSource({"x": [x[focus]], "y": [y[focus]]}), ring)
        items.append(models.LegendItem(label="asked about", renderers=[drawn]))
    return items


def _add_tools(plot: Any) -> None:
    arrowheads = [drawn for drawn in plot.renderers if drawn.name == "arrowheads"]
    shapes = plot.select_one({"name": "shapes"})
    sources = {"users": shapes.data_source, "edges": [heads.data_source for heads in arrowheads]}
    fade = models.CustomJS(args=sources, code=_FADE_OTHERS, module=False)
    # A bare wheel scrolls the page, which can be taller than the window.
    wheel = models.WheelZoomTool(modifiers="ctrl", zoom_on_axis=False)
    plot.add_tools(
        models.PanTool(),
        wheel,
        models.ZoomInTool(),
        models.ZoomOutTool(),
        models.ResetTool(),
        models.HoverTool(renderers=[shapes], tooltips=_TOOLTIP, callback=fade, visible=False),
        models.HoverTool(renderers=arrowheads, tooltips=_TOOLTIP, limit=4, visible=False),
    )
    plot.toolbar.update(logo=None, active_scroll=wheel)
