"""What speaks for and against a target. Witnesses count by the trust that reaches them, never by their number."""

from dataclasses import dataclass, replace

import numpy as np

from trustgraph.core.sparse import cells_at, row_of_cells, rows_of
from trustgraph.core.threads import threaded
from trustgraph.verdicts.community import STOP, Community

HOPS = 6
NEAR_SURVIVAL = 0.15
_BLOCK_CELLS = 2**20

# Each kind of evidence, and the only sign that its coefficient may have.
OF_COMMUNITY = {
    "standing": 1,
    "community for": 1,
    "community against": -1,
    "community lately for": 1,
    "community lately against": -1,
}
COUNTS = {"trusts": 1, "distrusts": -1, "trusts lately": 1, "distrusts lately": -1, "distrusts the viewer": -1}
OF_VIEWER = {
    **{
        f"{circle} {side}": sign
        for circle in ("near", "wide", "wide lately", "alike")
        for side, sign in (("for", 1), ("against", -1))
    },
    **COUNTS,
}
Amounts = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Hearing:
    """The statements about some targets: their places in the `Testimony`, and their target's among those asked about.

    `says` has, for each circle, each statement's strength times its witness's say there.
    """

    cells: np.ndarray
    owner: np.ndarray
    strength: np.ndarray
    recency: np.ndarray
    says: Amounts
    amounts: Amounts

    @property
    def say(self) -> np.ndarray:
        """What each statement counts for in all."""
        return self.says["community"] + self.says.get("wide", 0) + self.says.get("near", 0)


class Witnesses:
    """Hears the witnesses of any pairs. Threads may share one."""

    def __init__(self, community: Community) -> None:
        self.community, self.testimony = community, community.testimony
        self._said = np.diff(community.graph.trust.indptr + community.graph.distrust.indptr)
        self._standing = np.append(community.standing, 0)  # For a target of -1, who is unknown.

    def of_community(self, targets: np.ndarray) -> Hearing:
        cells, owner = self.testimony.about(targets)
        strength, recency = self.testimony.strength(cells), self.testimony.recency(cells)
        says = {"community": self.community.say[self.testimony.witness[cells]] * strength}
        says["community lately"] = says["community"] * recency
        amounts = self._sums(cells, owner, says, len(targets)) | {"standing": self._standing[targets]}
        return Hearing(cells, owner, strength, recency, says, amounts)

    def of_pairs(self, sources: np.ndarray, targets: np.ndarray) -> Hearing:
        """It needs memory for each distinct source times all users: see `blocks`."""
        shared, (viewers, column) = self.of_community(targets), np.unique(sources, return_inverse=True)
        cells, owner, strength = shared.cells, shared.owner, shared.strength
        at = self.testimony.witness[cells], column[owner]
        near, wide = self._visits(viewers, at)
        agreement, habits = self._opinions(viewers)
        friends = habits["trusts"]
        lengths = np.sqrt(np.maximum(self._said[at[0]] * self._said[sources[owner]].astype(float), 1))
        agreement = agreement[at] / lengths * (at[0] != sources[owner])
        # A viewer's foes have no say for that viewer.
        heeded = cells_at(self.community.graph.distrust, sources[owner], at[0]) == 0
        says = {circle: values * heeded for circle, values in shared.says.items()}
        says |= {
            "near": np.minimum(near * friends[at[1]], 1) * strength,
            "wide": np.minimum(wide * self.community.scale, 1) * strength,
            "alike": np.maximum(agreement, 0) * says["community"],
        }
        says["wide lately"] = says["wide"] * shared.recency
        amounts = self._sums(cells, owner, says, len(targets)) | {name: habit[column] for name, habit in habits.items()}
        # B controls this, so it counts by B's say.
        amounts["distrusts the viewer"] = (cells_at(self.community.graph.distrust, targets, sources) > 0) * np.minimum(
            self._standing[targets], 1
        )
        return replace(shared, says=says, amounts=shared.amounts | amounts)

    def blocks(self, sources: np.ndarray) -> list[np.ndarray]:
        """The places of the pairs, cut so that each part has few enough distinct sources."""
        order = np.argsort(sources, kind="stable")
        firsts = np.flatnonzero(np.diff(sources[order], prepend=-1))
        return np.split(order, firsts[:: max(_BLOCK_CELLS // max(self.community.graph.size, 1), 1)])[1:]

    def amounts(self, sources: np.ndarray, targets: np.ndarray) -> Amounts:
        amounts, blocks = {name: np.zeros(len(sources)) for name in OF_COMMUNITY | OF_VIEWER}, self.blocks(sources)
        for block, heard in zip(
            blocks, threaded(lambda some: self.of_pairs(sources[some], targets[some]), blocks), strict=True
        ):
            for name, values in heard.amounts.items():
                amounts[name][block] = values
        return amounts

    def _visits(self, viewers: np.ndarray, at: tuple[np.ndarray, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Cells of users × viewers, for a short walk and a long one. Neither passes a foe or the viewer."""
        foes, own = rows_of(self.community.graph.distrust, viewers), np.arange(len(viewers))
        shunned = np.concatenate([viewers, foes.indices]), np.concatenate([own, row_of_cells(foes)])
        arriving, (near, wide) = np.zeros((self.community.graph.size, len(viewers))), np.zeros((2, len(at[0])))
        arriving[viewers, own] = 1
        for hop in range(HOPS - 1):
            arriving = self.community.step(arriving)
            arriving[shunned] = 0
            near += NEAR_SURVIVAL**hop * arriving[at]
            wide += STOP * (1 - STOP) ** hop * arriving[at]
        return near, wide

    def _sums(self, cells: np.ndarray, owner: np.ndarray, says: Amounts, count: int) -> Amounts:
        slot, amounts = 2 * owner + self.testimony.trusts[cells], {}
        for circle, values in says.items():
            amounts[f"{circle} against"], amounts[f"{circle} for"] = (
                np.bincount(slot, values, 2 * count).reshape(-1, 2).T
            )
        return amounts

    def _opinions(self, viewers: np.ndarray) -> tuple[np.ndarray, Amounts]:
        """Users × viewers: the product of their signs. And how much each viewer trusts and distrusts."""
        graph, testimony, size = self.community.graph, self.testimony, len(self._said)
        sides = [rows_of(side, viewers) for side in (graph.trust, graph.distrust)]
        speaker, spoken_of = np.concatenate(list(map(row_of_cells, sides))), np.concatenate([s.indices for s in sides])
        cells, own = testimony.about(spoken_of)
        witness, column, trusts = testimony.witness[cells], speaker[own], own < sides[0].nnz
        signs = np.where(testimony.trusts[cells] == trusts, 1.0, -1.0)
        agreement = np.bincount(witness.astype(np.int64) * len(viewers) + column, signs, size * len(viewers))
        said = (witness == viewers[column]) & (signs > 0)
        habits = {
            verb + when: np.bincount(column[said], (trusts[said] == sign) * counts, len(viewers)).astype(float)
            for verb, sign in (("trusts", True), ("distrusts", False))
            for when, counts in (("", 1.0), (" lately", testimony.recency(cells[said])))
        }
        return agreement.reshape(size, -1), habits
