"""Choose what a picture shows, so that a hub's stays readable."""

from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import shortest_path

from trustgraph.compute.sparse import csr_from, row_cells
from trustgraph.core.words import counted
from trustgraph.inference.circles import trusted_by
from trustgraph.pages.words import left_out
from trustgraph.reports.explanations import Explanation, Picture
from trustgraph.snapshot.explain.viewpoint import Viewpoint

MOST_USERS = 45
_MOST = {"voucher": 8, "objector": 6, "inferred user": 20, "directly trusted user": 12, "distrusted user": 5}


class _Sketch:
    """The users and edges chosen so far, by position, in order of importance."""

    def __init__(self, view: Viewpoint) -> None:
        self.view, self.source = view, view.source
        self.users = {self.source: None}
        self.edges: dict[tuple[int, int, str], float] = {}

    def add_path(self, path: list[int], last: str = "trust") -> None:
        """Add a chain of trust, whose last edge may be distrust, unless the picture would get crowded."""
        if len(self.users.keys() | path) <= MOST_USERS:
            self.users |= dict.fromkeys(path)
            for a, b in pairwise(path):
                kind = last if b == path[-1] else "trust"
                self.edges[a, b, kind] = float(getattr(self.view.graph, kind)[a, b])

    def way_to(self, user: int) -> list[int]:
        """The strongest way from the source to a user whom its walk reaches."""
        if user == self.source:
            return [user]
        if self.view.graph.trust[self.source, user]:
            return [self.source, user]
        paths = self.view.method.evidence(self.source, user, 1).paths
        return list(paths[0][0]) if paths else [user]

    def picture(self, title: str, caption: str, focus: str | None, groups: dict[str, np.ndarray]) -> Picture:
        """`groups` are all the users of each sort, from which it counts those left out."""
        view, users = self.view, np.array(list(self.users))
        for foe, weight in zip(*row_cells(view.graph.distrust, self.source), strict=True):
            if foe in self.users:
                self.edges[self.source, foe, "distrust"] = weight
        edges = pd.DataFrame(
            [(*key, weight) for key, weight in self.edges.items()], columns=["source", "target", "kind", "weight"]
        )
        table = view.statuses(users).assign(user=view.index.ids[users], hops=self._columns(users, edges))
        table.loc[0, "status"] = "source"
        for end in ("source", "target"):
            edges[end] = view.index.ids[edges[end].to_numpy(np.int64)]
        missing = {noun: len(np.setdiff1d(members, users)) for noun, members in groups.items()}
        return Picture(title, caption, table, edges, focus, left_out(missing))

    def _columns(self, users: np.ndarray, edges: pd.DataFrame) -> np.ndarray:
        """Hops along the trust that is drawn, or else along distrust too. A user with neither stands last."""
        place, hops = pd.Index(users), np.full(len(users), np.inf)
        for kinds in (["trust"], ["trust", "distrust"]):
            drawn = edges[edges["kind"].isin(kinds)]
            ends = (place.get_indexer(drawn[end]) for end in ("source", "target"))
            links = csr_from(next(ends), next(ends), np.ones(len(drawn)), (len(users), len(users)))
            hops = np.where(np.isfinite(hops), hops, shortest_path(links, unweighted=True, indices=0))
        return np.where(np.isfinite(hops), hops, hops[np.isfinite(hops)].max() + 1).astype(int)


def pair_picture(view: Viewpoint, why: Explanation) -> Picture:
    sketch, positions = _Sketch(view), view.index.positions
    source, target = view.source, view.index.position(why.target)
    sketch.users[target] = None
    if view.graph.trust[source, target]:
        sketch.add_path([source, target])
    for path in why.paths["path"]:
        sketch.add_path(positions(path).tolist())
    groups = {"voucher": positions(why.vouchers["user"]), "objector": positions(why.objectors["user"])}
    for noun, kind in (("objector", "distrust"), ("voucher", "trust")):
        for user in groups[noun][: _MOST[noun]].tolist():
            sketch.add_path([user, target] if user in sketch.users else [*sketch.way_to(user), target], kind)
    if why.status == "inferred":
        sketch.edges[source, target, "inferred"] = why.weight
    for user in view.halted().tolist():
        # Show who halted a user on a drawn chain.
        for objector, _ in view.method.evidence(source, user, 0).objectors[:3] if user in sketch.users else ():
            sketch.add_path([*sketch.way_to(objector), user], "distrust")
    return sketch.picture(
        f"Should {why.source} trust {why.target}?", f"{why.headline} {why.sentence}", why.target, groups
    )


def circle_picture(view: Viewpoint) -> Picture:
    sketch, source = _Sketch(view), view.source
    trusted = trusted_by(view.graph, view.method, source).sort_values("weight", ascending=False, kind="stable")
    users, kinds = trusted["user"].to_numpy(np.int64), trusted["kind"].to_numpy()
    is_stated, (foes, weights) = np.isin(kinds, ("direct", "banned")), row_cells(view.graph.distrust, source)
    inferred = users[~is_stated]
    groups = {
        "inferred user": users[kinds == "inferred"],
        "opposed user": users[kinds == "opposed"],
        "distrusted user": foes[np.argsort(-weights, kind="stable")],
        "directly trusted user": users[is_stated],
    }
    for foe in groups["distrusted user"][: _MOST["distrusted user"]].tolist():
        sketch.add_path([source, foe], "distrust")
    for target in inferred[: _MOST["inferred user"]].tolist():
        sketch.add_path(sketch.way_to(target))
    for friend in groups["directly trusted user"][: _MOST["directly trusted user"]].tolist():
        sketch.add_path([source, friend])
    for user in sketch.users.keys() - {source}:
        for foe, weight in zip(*row_cells(view.graph.distrust, user), strict=True):
            if foe in sketch.users and foe in inferred:
                sketch.edges[user, foe, "distrust"] = weight
    counts = [len(groups[noun]) for noun in ("directly trusted user", "inferred user", "distrusted user")]
    caption = (
        f"By today's statements, {view.source_id} trusts {counted(counts[0], 'user')} directly and {counts[1]:,} by "
        f"inference, and distrusts {counts[2]:,}. Each inferred user is drawn with their strongest path."
    )
    return sketch.picture(f"Whom {view.source_id} trusts", caption, None, groups)
