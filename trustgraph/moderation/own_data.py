"""A member's own data, with none of their objectors given away."""

from collections.abc import Callable
from datetime import UTC, datetime

import pandas as pd

from trustgraph.core.dates import to_datetimes
from trustgraph.core.ids import Id, as_id
from trustgraph.moderation.history import history, ids_of
from trustgraph.reports.answers import Answer
from trustgraph.reports.own_data import MemberData, OwnStatement
from trustgraph.store.bans import bans_in_force
from trustgraph.store.columns import read_links
from trustgraph.store.gateway import Transaction
from trustgraph.store.nodes import as_read, find_users, read_nodes
from trustgraph.store.state import Store


def data_of(store: Store, user: Id, answer_for_members: Callable[[str], Answer]) -> MemberData:
    past = history(store, user)

    def read(tx: Transaction) -> MemberData:
        [node] = find_users(tx, [as_id(user)])
        id, ban = ids_of(tx, {node})[node], bans_in_force(tx, [node]).get(node)
        since, until = (
            time and datetime.fromtimestamp(time, UTC) for time in ((ban.time, ban.ends) if ban else [None] * 2)
        )
        own = past[(past["source"] == id) & past["what"].isin(["trust", "distrust", "retract"])]
        said, answer = own[list(OwnStatement.__annotations__)].reset_index(drop=True), answer_for_members(id)
        lists = _of_items(tx, node, "ratings", "rating"), _of_items(tx, node, "events", "count")
        return MemberData(id, answer.verdict, answer.reason, bool(ban), since or None, until or None, said, *lists)

    return store.ask(read)


def _of_items(tx: Transaction, node: int, kind: str, value: str) -> pd.DataFrame:
    links = as_read(read_links(tx, kind, [node], dated=True), kind)
    items = read_nodes(tx, "item", list(set(links.target.tolist())))
    links = links[items.find(links.target) >= 0]
    columns = {"item": items.index.ids[items.find(links.target)], value: links.value, "time": to_datetimes(links.time)}
    return pd.DataFrame(columns).sort_values("item", ignore_index=True)
