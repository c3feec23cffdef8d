"""Whether Neo4j answers. One that hangs raises no error for minutes, so only a clock can tell."""

import threading
import time

from trustgraph.store.gateway import Gateway

_BEAT_SECONDS = 0.25
# Longer than the pauses of a sound server's garbage collector.
_SILENCE_SECONDS = 5


class Heartbeat:
    """It asks from a thread of its own, as any other may be in a long scan."""

    def __init__(self, gateway: Gateway) -> None:
        self._gateway, self._stop, self._failed = gateway, threading.Event(), False
        self._unanswered_since: float | None = None

    @property
    def alive(self) -> bool:
        since = self._unanswered_since
        return not self._failed and (since is None or time.monotonic() < since + _SILENCE_SECONDS)

    def start(self) -> None:
        threading.Thread(target=self._beat, name="trustgraph-heartbeat", daemon=True).start()

    def stop(self) -> None:
        self._stop.set()

    def _beat(self) -> None:
        while not self._stop.wait(_BEAT_SECONDS):
            self._unanswered_since = time.monotonic()
            try:
                self._gateway.last_write()
                self._failed = False
            except Exception:  # The follower meets the same, and logs it.
                self._failed = True
            self._unanswered_since = None
