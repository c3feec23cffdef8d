"""Keep refreshing: marks at once, then a scan for what was edited by hand."""

import logging
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

from trustgraph.core.checks import checked, number
from trustgraph.core.errors import LeaseError, LimitError, ServerError, ServerUnavailableError
from trustgraph.core.logs import without_ids
from trustgraph.core.reports import InferenceReport
from trustgraph.operations.refresh.alerts import Lookout
from trustgraph.operations.refresh.pipeline import Pipeline, Request, StoppedError
from trustgraph.operations.refresh.written import Written
from trustgraph.store.ledger import read_marks

log = logging.getLogger(__name__)

INTERVAL_SECONDS = 1.0
# For about five million edges. Sources past that are read from Neo4j.
_REMEMBERED_BYTES = 2**27
_REFUSED_REST_SECONDS = 10.0
# A burst is over after this long without a write, and is cut after the longer time.
_QUIET_SECONDS, _GATHER_SECONDS = 0.2, 2.0
# After a scan, the watcher rests for some times its length: a little while others write, and long while nobody does.
_BUSY_REST, _IDLE_REST, _LEAST_IDLE_REST_SECONDS = 2, 300, 300.0


@dataclass
class _Scans:
    """When to scan next. `covered` is the server's last write as it was just before the last scan."""

    covered: frozenset[str] | None = None
    earliest: float = 0.0
    latest: float = 0.0

    def is_due(self, last_write: frozenset[str]) -> bool:
        return time.monotonic() >= (self.latest if last_write == self.covered else self.earliest)

    def note(self, last_write: frozenset[str], started: float) -> None:
        now = time.monotonic()
        self.covered, self.earliest = last_write, now + _BUSY_REST * (now - started)
        self.latest = now + max(_IDLE_REST * min(now - started, 60), _LEAST_IDLE_REST_SECONDS)


def watch(
    pipeline: Pipeline, stop: threading.Event, interval: float, engine: str, alerting: bool = True
) -> Iterator[InferenceReport]:
    """Yields the first round, and each later one that had work or met other unreadable edges, until `stop` is set."""
    interval = checked("interval", interval, number(gt=0, le=86_400))
    request = Request(engine=engine, wait=0, stop=stop, for_verdicts=alerting, written=Written(_REMEMBERED_BYTES))
    scans, lookout, trouble, unreadable = _Scans(), Lookout(), None, None
    busy = False
    while not stop.is_set():
        # What was written during a round has waited long enough.
        gather, busy = not busy, False
        try:
            for report in _rounds(pipeline, request, scans, stop, gather):
                busy |= report.sources_redone > 0
                if trouble:
                    log.info("Going on.")
                if report.unreadable != unreadable or report.users_changed or report.sources_redone or report.removed:
                    yield replace(report, alerts=lookout.alerts(pipeline.store(), pipeline.survey) if alerting else [])
                trouble, unreadable = None, report.unreadable
        except StoppedError:
            return
        except LeaseError as error:
            log.debug("%s", error)
        except (ServerError, LimitError) as error:
            if str(error) != trouble:
                log.warning("%s Watching for that to be mended.", without_ids(error))
            trouble = str(error)
            if isinstance(error, ServerError):
                scans = _Scans()
                stop.wait(0 if isinstance(error, ServerUnavailableError) else _REFUSED_REST_SECONDS)
        stop.wait(0 if busy else interval)


def _rounds(
    pipeline: Pipeline, request: Request, scans: _Scans, stop: threading.Event, gather: bool
) -> Iterator[InferenceReport]:
    gateway = pipeline.gateway
    last_write = gateway.last_write()
    if scans.covered is not None and last_write != scans.covered:
        deadline = time.monotonic() + _GATHER_SECONDS
        while gather and not stop.wait(_QUIET_SECONDS) and time.monotonic() < deadline:
            before, last_write = last_write, gateway.last_write()
            if before == last_write:
                break
        if pipeline.survey and pipeline.store().read(read_marks):
            yield pipeline.run(replace(request, scan=False))
            last_write = gateway.last_write()
    if scans.is_due(last_write) and not stop.is_set():
        started = time.monotonic()
        try:
            report = pipeline.run(request)
        except LimitError:
            scans.note(last_write, started)  # Only another write can mend it.
            raise
        # A long round was spent on writing, which is no reason to rest for long.
        scans.note(last_write, max(started, time.monotonic() - 10))
        yield report
