"""Prometheus metrics. None holds an id."""

from collections.abc import Callable

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily
from prometheus_client.registry import Collector

from trustgraph.runtime.live import LiveGraph

# Most answers come before the first of the usual bounds, 5 ms, and a batch of edits may end long after the last, 10 s.
_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)


class _Alerts(Collector):
    """A `Counter` can't be read from a function, as a `Gauge` can."""

    def __init__(self, live: LiveGraph) -> None:
        self._live = live

    def collect(self) -> list[CounterMetricFamily]:
        avoids = self._live.store.feed.avoids if self._live.ready else None
        return [CounterMetricFamily("trustgraph_alerts", "Verdicts that the feed has seen turn to avoid.", avoids)]


class Metrics:
    def __init__(self, live: LiveGraph) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        registry.register(_Alerts(live))
        self._requests = Counter("trustgraph_requests", "Requests answered.", ["route", "status"], registry=registry)
        self._seconds = Histogram(
            "trustgraph_request_seconds", "Time to answer.", ["route"], registry=registry, buckets=_SECONDS
        )

        def gauge(name: str, meaning: str, value: Callable[[], float]) -> None:
            Gauge(f"trustgraph_{name}", meaning, registry=registry).set_function(value)

        gauge("trust_inf_lag_seconds", "At most how far TRUST_INF is behind.", lambda: live.inference_lag)
        gauge(
            "memory_lag_seconds",
            "At most how far answers are from the full effect of changes.",
            lambda: live.memory_lag,
        )
        gauge("neo4j_up", "Whether Neo4j answers.", lambda: live.reachable)
        gauge("model_loaded", "Whether lists can be served.", lambda: bool(live.lists.now))
        gauge("users", "Users in memory.", lambda: live.view.users.count if live.view else 0)

    def note(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)
