"""Telling whether the data may have changed, for those who keep a copy."""

import math
import time
from contextlib import suppress

from trustgraph.core.errors import QueryError
from trustgraph.schema.mapping import Mapping
from trustgraph.store.gateway import Gateway

Version = tuple[frozenset[str], int | None]
# No server is restored and started again so quickly, so calls in quick succession are spared a transaction.
_TOO_SHORT_FOR_A_RESTART_SECONDS = 1


class Versions:
    """A bookmark only counts writes, so after a restore it can come again, for other data. The server's start can't."""

    def __init__(self) -> None:
        self._started: int | None = None
        self._asked_at = -math.inf

    def current(self, gateway: Gateway) -> Version:
        asked_at, last_write = time.monotonic(), gateway.last_write()
        if time.monotonic() > self._asked_at + _TOO_SHORT_FOR_A_RESTART_SECONDS:
            with suppress(QueryError):  # Not every server tells.
                row = gateway.transact(lambda tx: tx.one("server/started"), Mapping(), write=False)
                self._started = row.get("started")
        self._asked_at = asked_at
        return last_write, self._started
