"""An explanation in words."""

from dataclasses import dataclass

from trustgraph.core.words import counted, some_names
from trustgraph.inference.slack import SLACK
from trustgraph.reports.explanations import Explanation
from trustgraph.schema.settings import InferenceSettings


@dataclass(frozen=True)
class Context:
    """What else a sentence may name.

    `foes` are those on the chain to the target whom the source distrusts. `halted` are on that chain or trust the
    target, and pass nothing on because they are opposed. `quota` is the sponsor who had no room left, and that room.
    `banned` are those of the pair who are, or else those on a chain that would have led to the target.
    """

    settings: InferenceSettings
    max_hops: int
    has_friends: bool
    foes: list[str]
    halted: list[str]
    quota: tuple[str, int] | None
    banned: list[str]


def sentence(why: Explanation, context: Context) -> str:
    settings, foes, halted = context.settings, context.foes, context.halted
    a, b, weight = why.source, why.target, f"weight {why.weight:.3g}"
    # A walk can come back to its source, whose own statement is no news.
    vouchers, objectors = ([user for user in side["user"] if user != a] for side in (why.vouchers, why.objectors))
    vouched = f"vouched for by {some_names(vouchers)}"
    opposed = f"distrusted by {some_names(objectors)} (opposition {why.opposition:.3g})"
    but = f", but {opposed}" if objectors else ""
    at = f"{weight} at {counted(why.hops or 0, 'hop')}"
    too_low = why.weight <= settings.min_weight * (1 + SLACK)
    cut = f"not above min_weight {settings.min_weight:g}" if too_low else f"outside the top {settings.top_k}"
    if context.quota:
        cut = f"kept out by a quota, as those behind {context.quota[0]} already hold their {context.quota[1]} places"
    through = [f"whom {a} distrusts, such as {some_names(foes)}"] if foes else []
    if halted:
        through.append(f"whom {a}'s circle opposes, such as {some_names(halted)}")
    within = f"within {counted(context.max_hops, 'hop')}"
    words = {
        "self": f"{a} is the same user, and trust in oneself is never inferred",
        "banned": f"{some_names(context.banned[:1])} is banned, so no trust is inferred from {a} to {b}",
        "distrusted": f"{a} has said that they distrust {b}" + (f", who is {vouched}" if vouchers else ""),
        "direct": f"{a} has said that they trust {b}, with {weight}" + (f"; {b} is {opposed}" if but else ""),
        "inferred": f"{a} trusts {b} by inference, with {at}: {b} is {vouched}{but}",
        "below_cut": f"{b} has {at} for {a}, which is {cut}: {b} is {vouched}{but}",
        "opposed": f"Inference from {a} stops at {b}, who is {opposed}"
        + (
            f", and {vouched} with no more than that ({weight})"
            if vouchers
            else f", and vouched for by nobody in {a}'s reach"
        ),
        "faint": f"{a} reaches {b} {within}, but the trust that arrives is below the precision",
        "blocked": f"{a} reaches {b} {within} only through people {', or '.join(through)}",
        "unreached": f"No chain of trust leads from {a} to {b} {within}"
        + ("" if context.has_friends else f", as {a} trusts nobody"),
    }[why.status]
    if why.status == "unreached" and context.banned:
        who = f"{some_names(context.banned)}, who {'is' if len(context.banned) == 1 else 'are'} banned"
        words = f"The chain of trust from {a} to {b} passes {who}, and no other leads there {within}"
    if halted and why.status not in ("blocked", "self", "banned"):
        words += f". The trust of {some_names(halted)} in {b} doesn't count, as {a}'s circle opposes them"
    if not why.stale:
        return f"{words}."
    stored = "no edge is stored yet" if why.stored_weight is None else f"the stored weight is {why.stored_weight:.3g}"
    return f"{words}. TRUST_INF is stale here: {stored}."
