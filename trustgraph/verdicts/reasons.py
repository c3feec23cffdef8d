"""Verdicts on any pairs, each with its reason."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

import numpy as np

from trustgraph.compute.threads import pieces, threaded
from trustgraph.core.sentences import Sentence, User, listed
from trustgraph.core.words import counted
from trustgraph.reports.answers import Answer, Side
from trustgraph.verdicts.evidence import PAIRS_AT_ONCE, Amounts, Hearing
from trustgraph.verdicts.judge import PairJudge
from trustgraph.verdicts.rules import REAL_OBJECTION

_LEAST_TOLD = 0.05
_BY_EVIDENCE = ("objections", "backing", "too_little")
_UNHEARD = (
    "from accounts that have no voice",
    "from banned or discredited accounts",
    "from accounts that the viewer distrusts",
    "that a moderator has struck",
    "with next to no weight, or past a budget",
)
# Cypher can store a time that no calendar shows.
_FIRST_TIME, _LAST_TIME = 0, datetime(9999, 1, 1, tzinfo=UTC).timestamp()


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
        unheard = [] if for_members else _unheard(amounts)
        for place, at in enumerate(block.tolist()):
            verdict, view, ground = rulings.verdict[place], rulings.view[place], rulings.ground[place]
            objectors, vouchers = sides[2 * place : 2 * place + 2]
            viewer, target = User(ids[viewers[at]] if viewers[at] >= 0 else ""), User(names[at])
            reason = _reason(viewer, target, verdict, view, ground, vouchers, objectors)
            if critical[place]:
                reason += "; ", target, " distrusts ", viewer
            elif ground == "too_little" and vouchers.count:
                reason += (", and it takes more than that to earn trust",)
            reason += (".",)
            if not for_members and ground in _BY_EVIDENCE:
                reason += _set_aside(ground, objectors, unheard[place])
            chance = float(rulings.chance[place])
            yield Answer(verdict, chance, view, reason, ground, vouchers, None if for_members else objectors)

    found = [answer for some in threaded(lambda block: list(answered(block)), blocks) for answer in some]
    return [found[place] for place in np.argsort(order).tolist()]


def _sides(ids: np.ndarray, hearing: Hearing, for_members: bool) -> list[Side]:
    """Each target's objectors, and then their vouchers. For members, objectors have only a time."""
    sizes, says, times = (
        np.column_stack([hearing.amounts[f"{kind} {side}"] for side in ("against", "for")])
        for kind in ("heard", "words", "latest")
    )
    faint = _are_faint(hearing.amounts)
    sizes[faint | for_members, 0] = says[faint, 0] = 0
    if not for_members:
        times[faint, 0] = -np.inf
    names = ids[hearing.named].reshape(sizes.size, -1).tolist() if len(ids) else [[]] * sizes.size
    columns = sizes.astype(int).ravel().tolist(), says.ravel().tolist(), names, times.ravel().tolist()
    return [
        Side(size, None if for_members else say, tuple(named[:size]), _moment(time))
        for size, say, named, time in zip(*columns, strict=True)
    ]


def _are_faint(amounts: Amounts) -> np.ndarray:
    """Objections that add up to next to nothing would only smear."""
    return amounts["words against"] < _LEAST_TOLD


def _moment(time: float) -> datetime | None:
    return datetime.fromtimestamp(time, UTC) if _FIRST_TIME <= time <= _LAST_TIME else None


def _unheard(amounts: Amounts) -> list[list[int]]:
    """By pair, the complaints of each kind in `_UNHEARD`."""
    discredited = amounts["discredited against"] + amounts["banned_objectors"]
    faint = np.where(_are_faint(amounts), amounts["heard against"], 0)
    counts = (
        amounts["without a voice against"],
        discredited,
        amounts["foes against"],
        amounts["struck_objectors"],
        faint,
    )
    return np.column_stack(counts).astype(int).tolist()


def _reason(
    viewer: User, target: User, verdict: str, view: str, ground: str, vouchers: Side, objectors: Side
) -> Sentence:
    backers = _named(vouchers)
    seen = ("As the community sees it, ",) if view == "community" else ("As ", viewer, " sees it, ")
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
            since = ", but since then ", target, " has been distrusted by "
            return viewer, " has said that they trust ", target, *since, *_critics(objectors)
        case "objections":
            praised = ", and vouched for by ", *(backers or ["nobody with a say"])
            return *seen, target, " is distrusted by ", *_critics(objectors), *praised
    if backers:
        return *seen, target, " is vouched for by ", *backers
    return (
        (*seen, target, " is an anchor") if ground == "backing" else (*seen, "nobody with a say vouches for ", target)
    )


def _named(side: Side) -> Sentence:
    names = listed(side.witnesses, side.count)
    if not (names and side.latest):
        return names
    return *names, f" ({'last ' if side.count > 1 else ''}in {side.latest:%B %Y})"


def _critics(objectors: Side) -> Sentence:
    """Members get only the year, as a month could tell them who it was."""
    when = f" (the latest complaint is from {objectors.latest.year})" if objectors.latest else ""
    return _named(objectors) or (f"members who have a say{when}",)


def _set_aside(ground: str, objectors: Side, unheard: list[int]) -> Sentence:
    """For moderators: the complaints that the verdict doesn't rest on."""
    words: Sentence = ()
    if objectors.count and ground != "objections":
        is_light = (objectors.say or 0) < REAL_OBJECTION
        why = "but lightly, or with a voice that is spread thin" if is_light else "but the praise outweighs that"
        words = " They are distrusted by ", *_named(objectors), f", {why}."
    if any(unheard):
        kinds = (f"{counted(count, 'complaint')} {why}" for count, why in zip(unheard, _UNHEARD, strict=True) if count)
        words += (f" Not heard: {'; '.join(kinds)}.",)
    return words
