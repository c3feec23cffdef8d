"""Findings on accusers: the same few, or the accounts that they let in, object to several who are well regarded."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from trustgraph.cases.findings import NOBODY, Finding, earliest, freshness, harm, latest
from trustgraph.cases.scene import WELL_REGARDED, Scene, is_well_regarded
from trustgraph.compute.sparse import csr_from, keep_cells, row_of_cells, with_values
from trustgraph.core.dates import DAY
from trustgraph.core.sentences import Sentence, listed, within

_LOOKING_BACK = 365 * DAY
_LEAST_VICTIMS, _LEAST_VICTIMS_OF_ONE = 3, 5
# Two hands work together if they share this much of all whom either objects to.
_ALIKE = 0.5
# Each hand is compared with at most so many of each target's others, as a mob has too many pairs.
_COMPARED = 20
# Besides its weightiest hand, a campaign may bring this much say against a victim.
_BESIDES = 2


def campaigns(scene: Scene) -> Iterator[Finding]:
    """It goes by whom they object to, and not by how fast, so going slowly hides nothing within a year."""
    is_recent = ~(scene.time < scene.present - _LOOKING_BACK)
    cells = np.flatnonzero(~scene.trusts & is_recent & (scene.praise[scene.target] >= WELL_REGARDED))
    if not len(cells):
        return
    hand, complaints = _hands(scene, cells), np.bincount(scene.speaker[~scene.trusts & is_recent])
    for team in pd.Series(cells).groupby(_teams(scene, cells, hand)).indices.values():
        if len(team) >= _LEAST_VICTIMS and (found := _campaign(scene, cells[team], hand[team], complaints)):
            yield found


def with_their_victims(findings: list[Finding]) -> Iterator[Finding]:
    """A finding about a victim joins a campaign's case only if it is mostly that campaign's doing."""
    accusers: dict[int, list[np.ndarray]] = {}
    for campaign in (finding for finding in findings if finding.kind == "campaign"):
        for victim in campaign.spared.tolist():
            accusers.setdefault(victim, []).append(campaign.links)
    for finding in findings:
        is_on_a_target = finding.kind in ("avoid", "pile_on") and len(authors := finding.evidence.authors)
        theirs = accusers.get(next(iter(finding.roles.values()))[0], ()) if is_on_a_target else ()
        links = next((some[:1] for some in theirs if np.isin(authors, some).mean() > 0.5), None)
        yield finding if links is None else replace(finding, links=np.append(finding.links, links), is_side_effect=True)


def _victims(scene: Scene, objections: np.ndarray, hand: np.ndarray) -> np.ndarray:
    """The targets who would be well regarded but for a team. Several hands that outweigh the praise may be right."""
    targets, place = np.unique(scene.target[objections], return_inverse=True)
    by_hand = csr_from(place, hand, scene.weight[objections], (len(targets), hand.max() + 1))
    rows, praise = row_of_cells(by_hand), scene.praise[targets]
    theirs, voices = np.bincount(rows, by_hand.data), np.bincount(rows, np.minimum(by_hand.data, 1))
    return targets[is_well_regarded(praise, scene.against[targets] - theirs) & (praise >= voices - 1)]


def _campaign(scene: Scene, objections: np.ndarray, hand: np.ndarray, complaints: np.ndarray) -> Finding | None:
    """`complaints` counts all of each author's, whomever they are about."""
    # With no dates, one author's objections may be those of a lifetime.
    if np.ptp(scene.speaker[objections]) == 0 and np.isnan(scene.time[objections]).all():
        return None
    victims = scene.by_say(np.setdiff1d(_victims(scene, objections, hand), scene.speaker[objections]))
    cells = objections[np.isin(scene.target[objections], victims)]
    accusers, verified = scene.by_say(np.unique(scene.speaker[cells])), scene.testimony.verified[cells]
    # A member who warns of many cheats is also alone with a few complaints.
    least = _LEAST_VICTIMS if len(accusers) > 1 else max(_LEAST_VICTIMS_OF_ONE, complaints[accusers].sum() / 2)
    if len(victims) < least:
        return None
    start, end = earliest(scene.time[cells]), latest(scene.time[cells])
    gates = scene.gates.of_all(accusers[_let_in_together(scene, accusers)])
    way_in: Sentence = (" ", *listed(scene.ids[gates]), " let some of them in.") if len(gates) else ()
    when = "" if np.isnan(end) else f" {within(end - start)}"
    dealt = (
        f" Of the {len(cells):,} complaints, {verified.sum():,} rest on verified dealings." if verified.any() else ""
    )
    certainty = (
        len(cells) / (len(cells) + _LEAST_VICTIMS_OF_ONE) * len(victims) / len(np.unique(scene.target[objections]))
    )
    return Finding(
        "campaign",
        scene.ids[accusers[0]],
        (
            *listed(scene.ids[accusers]),
            f" distrusted {'the same ' * (len(accusers) > 1)}{len(victims):,} well-regarded accounts{when}: ",
            *listed(scene.ids[victims]),
            f". Few others object to them.{dealt}",
            *way_in,
        ),
        harm(freshness(np.array(end), scene.present) * certainty, scene.trusters[victims].sum()),
        {"accused them": accusers, "was accused": victims, "let the accusers in": gates},
        # Buyers may really have been cheated by the same few shops.
        suspects=accusers if verified.mean() < 0.5 else NOBODY,
        links=accusers,
        evidence=scene.evidence("campaign", cells, scene.speaker),
        in_evidence=scene.ends(cells),
        time=end,
        since=start,
        spared=victims,
    )


def _let_in_together(scene: Scene, users: np.ndarray) -> np.ndarray:
    """A mask of the distinct users who share their gates with others of them, and with few besides."""
    way_in = scene.gates.of[users]
    together = np.bincount(way_in)[way_in]
    return (way_in > 0) & (together > 1) & (4 * together >= scene.gates.holders[way_in])


def _hands(scene: Scene, cells: np.ndarray) -> np.ndarray:
    """For each objection, the number of its *hand*: one author, or all who were let in together."""
    authors, author = np.unique(scene.speaker[cells], return_inverse=True)
    hands = np.where(_let_in_together(scene, authors), len(scene.ids) + scene.gates.of[authors], authors)
    return np.unique(hands, return_inverse=True)[1][author]


def _teams(scene: Scene, cells: np.ndarray, hand: np.ndarray) -> np.ndarray:
    """For each objection, a number that is the same for hands that work together.

    They are compared only on targets to whom few others object, so that accusers can't pass for, or drag in, those who
    warn of real cheats.
    """
    targets, shape = scene.target[cells], (hand.max() + 1, len(scene.ids))
    say = csr_from(hand, targets, scene.weight[cells], shape)
    is_doubtful = is_well_regarded(scene.praise, scene.against - say.max(axis=0).toarray() - _BESIDES)
    said = with_values(keep_cells(say, is_doubtful[say.indices]), 1)
    counts = np.diff(said.indptr)
    by_target = keep_cells(said, counts[row_of_cells(said)] >= _LEAST_VICTIMS).T.tocsr()
    is_first = np.arange(by_target.nnz) - by_target.indptr[row_of_cells(by_target)] < _COMPARED
    shared = (by_target.T @ keep_cells(by_target, is_first)).tocoo()
    either = counts[shared.row] + counts[shared.col] - shared.data
    alike = shared.data >= np.maximum(_LEAST_VICTIMS, _ALIKE * either)
    links = csr_from(shared.row[alike], shared.col[alike], np.ones(alike.sum()), (shape[0], shape[0]))
    return connected_components(links, directed=False)[1][hand]
