"""How each sort of user, edge and line looks. No two differ by colour alone."""

from typing import NamedTuple

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, GREEN, RED, ORANGE, GREY, INK = "#0072b2", "#009e73", "#d55e00", "#e69f00", "#767676", "#1a1a1a"
# Shapes are SVG paths around the origin.
_CIRCLE, _SQUARE = "M-7 0a7 7 0 0 0 14 0a7 7 0 0 0-14 0Z", "M-7-7H7V7H-7Z"


class Mark(NamedTuple):
    meaning: str
    shape: str
    fill: str
    outline: str


class EdgeStyle(NamedTuple):
    verb: str
    dashes: str
    colour: str
    arrowhead_fill: str


USER_STYLES = {
    "source": Mark("point of view", "M0-8L4.7 6.5L-7.6-2.5H7.6L-4.7 6.5Z", INK, INK),
    "direct": Mark("trusted directly", _CIRCLE, BLUE, BLUE),
    "inferred": Mark("inferred trust", _SQUARE, GREEN, GREEN),
    "below_cut": Mark("below the cut", "M0-8L6 0L0 8L-6 0Z", "white", GREEN),
    "banned": Mark("banned", f"{_SQUARE}M0-7V7M-7 0H7", "white", RED),
    "distrusted": Mark("distrusted", f"{_CIRCLE}M-5-5L5 5M5-5L-5 5", "white", RED),
    "opposed": Mark("opposed by friends", "M-8-6H8L0 8Z", ORANGE, RED),
    "faint": Mark("too faint to count", "M-8 0L-4-7H4L8 0L4 7H-4Z", "white", GREY),
    "blocked": Mark("only through foes or the opposed", f"{_SQUARE}M-7-7L7 7M7-7L-7 7", "white", GREY),
    "unreached": Mark("unreached", "M-3-8H3V-3H8V3H3V8H-3V3H-8V-3H-3Z", "white", GREY),
    "member": Mark("in the ring", "M-8 6H8L0-8Z", ORANGE, INK),
    "outsider": Mark("trusts it from outside", f"{_CIRCLE}M-1-1H1V1H-1Z", "white", BLUE),
}
# Later kinds are drawn on top.
EDGE_STYLES = {
    "inferred": EdgeStyle("is inferred to trust", "2 4", GREEN, "white"),
    "trust": EdgeStyle("trusts", "none", BLUE, "currentColor"),
    "distrust": EdgeStyle("distrusts", "9 5", RED, "currentColor"),
}
# The lines of a chart.
SERIES = (Mark("", _CIRCLE, BLUE, BLUE), Mark("", _SQUARE, ORANGE, ORANGE))
