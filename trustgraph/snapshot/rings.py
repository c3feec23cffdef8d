"""Rings with their evidence, as a table and as pictures."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from trustgraph.compute.sparse import row_of_cells
from trustgraph.core.ids import IdIndex
from trustgraph.core.names import Names
from trustgraph.core.words import counted
from trustgraph.pages.findings import rings_page
from trustgraph.pages.words import left_out
from trustgraph.reports.explanations import Picture
from trustgraph.verdicts.judge import Judge
from trustgraph.verdicts.rings import Ring

COLUMNS = ["ring", "user", "standing", "verdict", "size", "inside", "entering", "objections", "suspicion", "entries"]
_DRAWN_MEMBERS, _DRAWN_OUTSIDERS = 16, 10
_HEADINGS = {1: "outside", 2: "where trust enters", 3: "behind them"}


def rings_table(judge: Judge, ids: np.ndarray, rings: list[Ring]) -> pd.DataFrame:
    """One row for each member. `entries` lists the outsiders who trust that member, the highest standing first."""
    community, testimony = judge.community, judge.community.testimony
    verdicts, rows = judge.everyone["verdict"].to_numpy(), []
    for number, ring in enumerate(rings, start=1):
        cells, owner = testimony.about(ring.members)
        witness = testimony.speaker[cells]
        outside = ~np.isin(witness, ring.members)
        entries: list[list[str]] = [[] for _ in ring.members]
        entering = np.flatnonzero(outside & testimony.trusts(cells))
        for at in entering[np.argsort(-community.standing[witness[entering]], kind="stable")]:
            entries[owner[at]].append(ids[witness[at]])
        evidence = len(ring.members), ring.inside, ring.entering, int(outside.sum()) - len(entering), ring.suspicion
        rows += [
            (number, ids[user], community.standing[user], verdicts[user], *evidence, own)
            for user, own in zip(ring.members, entries, strict=True)
        ]
    return pd.DataFrame(rows, columns=COLUMNS)


def ring_summary(members: pd.DataFrame) -> str:
    size, inside, entering, objections = members[["size", "inside", "entering", "objections"]].iloc[0]
    return (
        f"{counted(size, 'account')} trust each other {inside:,} times. "
        f"From outside come {entering:,} trust and {objections:,} distrust."
    )


def rings_html(trust: csr_array, index: IdIndex, table: pd.DataFrame, names: Names) -> str:
    rings = [members for _, members in table.groupby("ring")]
    return rings_page(
        [(_picture(trust, index, members), members[["user", "standing", "verdict", "entries"]]) for members in rings],
        names,
    )


def _picture(trust: csr_array, index: IdIndex, members: pd.DataFrame) -> Picture:
    """Outsiders, then the members whom they trust, then the rest."""
    members = members.assign(hops=np.where(members["entries"].map(len) > 0, 2, 3))
    drawn = members.sort_values(["hops", "standing"], ascending=[True, False])[:_DRAWN_MEMBERS]
    outsiders = list(dict.fromkeys(user for entries in drawn["entries"] for user in entries))[:_DRAWN_OUTSIDERS]
    users = pd.DataFrame({"user": [*outsiders, *drawn["user"]], "hops": [*[1] * len(outsiders), *drawn["hops"]]})
    users = users.assign(status=np.where(users["hops"] == 1, "outsider", "member"), weight=np.nan, opposition=np.nan)
    positions, names = index.positions(users["user"]), users["user"].to_numpy()
    trust = trust[positions][:, positions]
    edges = pd.DataFrame(
        {"source": names[row_of_cells(trust)], "target": names[trust.indices], "kind": "trust", "weight": trust.data}
    )
    all_outsiders = set(members["entries"].explode().dropna())
    return Picture(
        f"Ring {members['ring'].iloc[0]}",
        ring_summary(members),
        users,
        edges[trust.indices >= len(outsiders)],
        left_out=left_out({"member": len(members) - len(drawn), "outsider": len(all_outsiders) - len(outsiders)}),
        headings=tuple(_HEADINGS[hops] for hops in sorted(set(users["hops"]))),
    )
