"""Verdicts on any pairs, each with its reason."""

from collections.abc import Iterator, Sequence

import numpy as np

from trustgraph.compute.threads import pieces, threaded
from trustgraph.core.sentences import Sentence, User, listed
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
            viewer, target = User(ids[viewers[at]] if viewers[at] >= 0 else ""), User(names[at])
            reason = _reason(viewer, target, verdict, view, ground, vouchers, objectors)
            reason += ("; ", target, " distrusts ", viewer, ".") if critical[place] else (".",)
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


def _reason(
    viewer: User, target: User, verdict: str, view: str, ground: str, vouchers: Side, objectors: Side | None
) -> Sentence:
    backers = listed(vouchers.witnesses, vouchers.count)
    critics = listed(objectors.witnesses, objectors.count) if objectors else ()
    opposed = ("distrusted by ", *critics) if critics else ("distrusted by members who have a say",)
    seen = ("As the community sees it, ",) if view == "community" else ("As ", viewer, " sees it, ")
    aside = (". Distrust from ", *critics, " is too little to warn of") if critics else ()
    match ground:
        case "no_such_user":
            return "There is no user ", target
        case "banned":
            return target, " is banned"
        case "self":
            return target, " is the viewer"
        case "own_statement":
            return viewer, f" has said that they {'trust' if verdict == 'trust' else 'distrust'} ", target
        case "later_objections":
            return viewer, " has said that they trust ", target, ", but since then ", target, " has been ", *opposed
        case "objections":
            return *seen, target, " is ", *opposed, ", and vouched for by ", *(backers or ["nobody with a say"])
        case "backing" if backers:
            return *seen, target, " is vouched for by ", *backers, *aside
        case "backing":
            return *seen, target, " is an anchor", *aside
    if backers:
        return *seen, target, " is vouched for by ", *backers, ", whose word counts for too little to go on", *aside
    return *seen, "nobody with a say vouches for ", target, *aside
