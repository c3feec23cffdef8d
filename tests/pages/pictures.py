"""Pictures to draw in tests."""

import numpy as np
import pandas as pd

from trustgraph.reports.explanations import Picture


def picture(users, edges, title="A title", caption="A caption.", **rest):
    return Picture(
        title,
        caption,
        pd.DataFrame(users, columns=["user", "hops", "status", "weight", "opposition"]),
        pd.DataFrame(edges, columns=["source", "target", "kind", "weight"]),
        **rest,
    )


def small():
    """Every status and kind, with mutual, backward, sideways and column-skipping edges."""
    users = [
        ("ann", 0, "source", 0, 0),
        ("eve", 3, "inferred", 0.0796875, 0.212724121),
        ("bo", 1, "direct", 3, 0),
        ("cy", 1, "direct", 1, 0),
        ("mal", 1, "distrusted", 0, 0),
        ("di", 2, "inferred", 1.063620605, 0),
        ("sock", 2, "blocked", 0, 0),
        ("fay", 2, "opposed", 0, 0.4),
        ("gus", 3, "below_cut", 0.01, 0),
        ("hal", 4, "faint", 0, 0),
        ("ivy", 5, "unreached", 0, 0),
        ("jo", 2, "banned", 0, 0),
        ("kit", 2, "member", 0, 0),
        ("lee", 1, "outsider", 0, 0),
    ]
    pairs = {
        "trust": "ann bo, ann cy, bo di, bo mal, cy di, di cy, di ann, di eve, mal sock, di gus, gus hal",
        "distrust": "ann mal, cy eve, bo fay",
        "inferred": "ann di, ann eve",
    }
    edges = [(*pair.split(), kind, 3 if pair == "ann bo" else 1) for kind in pairs for pair in pairs[kind].split(", ")]
    return picture(users, edges, "Should ann trust eve?", "ann's friends vouch for eve and object.", focus="eve")


def hub():
    rng = np.random.default_rng(0)
    friends = [f"friend-{at}@a-rather-long-domain.example" for at in range(24)]
    foes = [f"foe {at}" for at in range(8)]
    found = [str(id) for id in rng.choice(100_000, 27, replace=False)]
    users = [("hub", 0, "source", 0, 0)]
    users += [(user, 1, "direct", 1, 0) for user in friends] + [(user, 1, "distrusted", 0, 0) for user in foes]
    users += [(user, 2 + (at >= 22), "inferred", 1 / (2 + at), 0) for at, user in enumerate(found)]
    edges = [("hub", user, "trust", 1) for user in friends] + [("hub", user, "distrust", 1) for user in foes]
    for at, user in enumerate(found):
        edges.append(("hub", user, "inferred", 1 / (2 + at)))
        vouchers = rng.choice(friends if at < 22 else found[:22], 2, replace=False)
        edges += [(str(voucher), user, "trust", 1) for voucher in vouchers]
    return picture(users, edges, "Whom hub trusts", left_out="2,046 more users whom hub trusts aren't drawn.")
