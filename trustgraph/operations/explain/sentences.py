"""An explanation in words."""

from trustgraph.core.explanations import Explanation
from trustgraph.core.reports import counted
from trustgraph.core.settings import InferenceSettings
from trustgraph.inference.slack import SLACK

_NAMED = 3


def sentence(why: Explanation, settings: InferenceSettings, max_hops: int, foes: list[str], has_friends: bool) -> str:
    """`foes` are those on the chain to a blocked target whom the source distrusts."""
    a, b, weight = why.source, why.target, f"weight {why.weight:.3g}"
    # A walk can come back to its source, whose own statement is no news.
    vouchers, objectors = ([user for user in side["user"] if user != a] for side in (why.vouchers, why.objectors))
    vouched = f"vouched for by {_names(vouchers)}"
    more = ", more than the weight" if 0 < why.weight < why.opposition else ""
    opposed = f"distrusted by {_names(objectors)} (opposition {why.opposition:.3g}{more})"
    but = f", but {opposed}" if objectors else ""
    at = f"{weight} at {counted(why.hops or 0, 'hop')}"
    too_low = why.weight <= settings.min_weight * (1 + SLACK)
    cut = f"not above min_weight {settings.min_weight:g}" if too_low else f"outside the top {settings.top_k}"
    within = f"within {counted(max_hops, 'hop')}"
    words = {
        "self": f"{a} is the same user, and trust in oneself is never inferred",
        "distrusted": f"{a} has said that they distrust {b}" + (f", who is {vouched}" if vouchers else ""),
        "direct": f"{a} has said that they trust {b}, with {weight}" + (f"; {b} is {opposed}" if but else ""),
        "inferred": f"{a} trusts {b} by inference, with {at}: {b} is {vouched}{but}",
        "below_cut": f"{b} has {at} for {a}, which is {cut}: {b} is {vouched}{but}",
        "opposed": f"Nobody within {a}'s reach vouches for {b}, who is {opposed}",
        "faint": f"{a} reaches {b} {within}, but the trust that arrives is below the precision",
        "blocked": f"{a} reaches {b} {within} only through people whom {a} distrusts, such as {_names(foes)}",
        "unreached": f"No chain of trust leads from {a} to {b} {within}"
        + ("" if has_friends else f", as {a} trusts nobody"),
    }[why.status]
    if not why.stale:
        return f"{words}."
    stored = "no edge is stored yet" if why.stored_weight is None else f"the stored weight is {why.stored_weight:.3g}"
    return f"{words}. TRUST_INF is stale here: {stored}."


def _names(users: list[str]) -> str:
    names = users[:_NAMED] + ([counted(len(users) - _NAMED, "other")] if len(users) > _NAMED else [])
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
