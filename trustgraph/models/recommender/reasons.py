"""Why an item is on a list, in a few lines that a shopper may see. Only the user's own friends are named."""

import numpy as np
import pandas as pd

from trustgraph.core.words import counted, some_names

MOST_LINES = 3
_LEAST_SHARE = 0.1
POPULAR = "Many people like it."
_CAUSES = {
    "popular": POPULAR,
    "recent": "Many people have liked it lately.",
    "alike": "People who chose what you chose like it.",
    "friend_factors": "It suits the taste of people whom you trust.",
    "co_trust": "People who trust whom you trust like it.",
    "inferred": "People whom your friends trust like it.",
}


def reason_lines(parts: pd.DataFrame, liked: set[str], likes: float) -> list[str]:
    """`parts` is the table of `explain`, `liked` has the user's liked items, and `likes` is how many like this one."""
    totals = parts.groupby("signal")["contribution"].sum().sort_values(ascending=False, kind="stable")
    lines = []
    for signal in totals.index[totals > _LEAST_SHARE * max(np.max(totals.to_numpy(), initial=0), 1e-12)]:
        ids = parts["id"][
            (parts["signal"] == signal) & (parts["contribution"] > 0) & (parts["kind"] != "rest")
        ].tolist()
        if signal == "friends":
            lines.append(f"{some_names(ids)}, whom you trust, {'likes' if len(ids) == 1 else 'like'} it.")
        elif signal == "factors":
            own = [item for item in ids if item in liked][:2]
            lines.append(f"It goes with {some_names(own)}, which you liked." if own else "It goes with what you chose.")
        elif signal in ("popular", "recent"):
            lines.append(popularity_line(likes, signal))
        else:
            lines.append(_CAUSES[signal])
    return list(dict.fromkeys(lines))[:MOST_LINES] or [popularity_line(likes)]


def popularity_line(likes: float, signal: str = "popular") -> str:
    count = round(likes)
    if count >= 10:
        return _CAUSES[signal]
    return f"It is liked by {counted(count, 'member')}." if count else "Nobody has liked it yet."
