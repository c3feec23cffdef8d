"""Verdicts on any pairs, each with its reason."""

from collections.abc import Iterator, Sequence

import numpy as np

from trustgraph.compute.threads import pieces, threaded
from trustgraph.core.words import some_names
from trustgraph.reports.answers import Answer, Side
from trustgraph.verdicts.evidence import PAIRS_AT_ONCE, Hearing
from trustgraph.verdicts.judge import PairJudge

_LEAST_TOLD = 0.05


def answers(
    judge: PairJudge,
    ids: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    names: Sequence[str],
    for_members: bool = False,
) -> list[Answer]:
    """Position -1 is an unknown user, and `names` are the targets' ids. Those `for_members` name no objector."""
    viewers = judge.viewers(sources)
    order, shared = np.argsort(viewers, kind="stable"), int((viewers < 0).sum())
    blocks = [*pieces(order[:shared], PAIRS_AT_ONCE), *pieces(order[shared:], PAIRS_AT_ONCE)]

    def answered(block: np.ndarray) -> Iterator[Answer]:
        rulings = judge.rule(targets[block], viewers[block] if viewers[block[0]] >= 0 else None, for_members)
        judge.favour_oneself(rulings, sources[block] == targets[block])
        amounts, sides = rulings.hearing.amounts, _sides(ids, rulings.hearing, for_members)
        critical = amounts.get("distrusts the viewer", np.zeros(len(block))) > 0
        for place, at in enumerate(block.tolist()):
            verdict, view, ground = rulings.verdict[place], rulings.view[place], rulings.ground[place]
            vouchers, objectors = sides[2 * place + 1], None if for_members else sides[2 * place]
            viewer, target = ids[viewers[at]] if viewers[at] >= 0 else "", names[at]
            reason = _reason(viewer, target, verdict, view, ground, vouchers, objectors)
            reason += f"; {target} distrusts {viewer}." if critical[place] else "."
            yield Answer(verdict, float(rulings.chance[place]), view, reason, ground, vouchers, objectors)

    found = [answer for some in threaded(lambda block: list(answered(block)), blocks) for answer in some]
    return [found[place] for place in np.argsort(order).tolist()]


def _sides(ids: np.ndarray, hearing: Hearing, for_members: bool) -> list[Side]:
    """Each target's objectors, and then their vouchers."""
    sizes, says = (
        np.column_stack([hearing.amounts[f"{kind} {side}"] for side in ("against", "for")])
        for kind in ("heard", "words")
    )
    # Objections that add up to next to nothing would only smear.
    faint = says[:, 0] < _LEAST_TOLD
    sizes[faint, 0] = says[faint, 0] = 0
    names = ids[hearing.named].reshape(sizes.size, -1).tolist() if len(ids) else [[]] * sizes.size
    return [
        Side(size, None if for_members else say, tuple(named[:size]))
        for size, say, named in zip(sizes.astype(int).ravel().tolist(), says.ravel().tolist(), names, strict=True)
    ]


def _reason(a: str, b: str, verdict: str, view: str, ground: str, vouchers: Side, objectors: Side | None) -> str:
    backers = some_names(list(vouchers.witnesses), vouchers.count)
    critics = some_names(list(objectors.witnesses), objectors.count) if objectors else ""
    opposed = f"distrusted by {critics or 'members who have a say'}"
    seen = f"As {'the community' if view == 'community' else a} sees it,"
    aside = f". Distrust from {critics} is too little to warn of" if critics else ""
    match ground:
        case "no_such_user":
            return f"There is no user {b}"
        case "banned":
            return f"{b} is banned"
        case "self":
            return f"{b} is the viewer"
        case "own_statement":
            return f"{a} has said that they {'trust' if verdict == 'trust' else 'distrust'} {b}"
        case "later_objections":
            return f"{a} has said that they trust {b}, but since then {b} has been {opposed}"
        case "objections":
            return f"{seen} {b} is {opposed}, and vouched for by {backers or 'nobody with a say'}"
        case "backing":
            return f"{seen} {b} is {f'vouched for by {backers}' if backers else 'an anchor'}{aside}"
    if backers:
        return f"{seen} {b} is vouched for by {backers}, whose word counts for too little to go on{aside}"
    return f"{seen} nobody with a say vouches for {b}{aside}"
