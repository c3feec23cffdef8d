"""Prometheus metrics. None holds an id."""

from collections.abc import Callable

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from trustgraph.operations.live.graph import LiveGraph


class Metrics:
    def __init__(self, live: LiveGraph) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._requests = Counter("trustgraph_requests", "Requests answered.", ["route", "status"], registry=registry)
        self._seconds = Histogram("trustgraph_request_seconds", "Time to answer.", ["route"], registry=registry)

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
        gauge("alerts", "Verdicts that have turned to avoid since the start.", lambda: live.alerts_total)
        gauge("users", "Users in memory.", lambda: len(live.view.users) if live.view else 0)

    def note(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)
