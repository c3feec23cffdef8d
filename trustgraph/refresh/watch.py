"""Keep refreshing, the largest moves first."""

import logging
import threading
from collections.abc import Callable, Iterator

from trustgraph.core.checks import checked, number
from trustgraph.core.errors import LeaseError, LimitError, ServerError, ServerUnavailableError
from trustgraph.core.logs import without_ids
from trustgraph.refresh.pipeline import Pipeline, Request, StoppedError
from trustgraph.reports.inference import InferenceReport

log = logging.getLogger(__name__)

INTERVAL_SECONDS = 1.0
_REFUSED_REST_SECONDS = 10.0


def watch(
    pipeline: Pipeline,
    stop: threading.Event,
    interval: float,
    engine: str,
    after: Callable[[InferenceReport], InferenceReport],
) -> Iterator[InferenceReport]:
    """Yields the first round, and each later one that had work, alerts or other unreadable edges, until `stop` is set.

    `after` is called after every round, also an idle one, and may add to its report.
    """
    interval = checked("interval", interval, number(gt=0, le=86_400))
    request, trouble, unreadable = Request(scan=False, engine=engine, wait=0, stop=stop, watching=True), None, None
    while not stop.is_set():
        rest = interval
        try:
            pipeline.follower.keep_up()
            report = after(pipeline.run(request))
            had_work = report.users_changed or report.sources_redone or report.removed
            if trouble:
                log.info("Going on.")
            if had_work or report.alerts or report.unreadable != unreadable:
                rest = 0
                yield report
            trouble, unreadable = None, report.unreadable
        except StoppedError:
            return
        except LeaseError as error:
            log.debug("%s", error)
        except (ServerError, LimitError) as error:
            if str(error) != trouble:
                log.warning("%s Watching for that to be mended.", without_ids(error))
            trouble, rest = str(error), interval if isinstance(error, ServerUnavailableError) else _REFUSED_REST_SECONDS
        stop.wait(rest)
