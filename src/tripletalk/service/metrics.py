"""The service's Prometheus metrics."""

import math
from collections.abc import Callable

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

from tripletalk.core.errors import Unavailable
from tripletalk.core.records import Reply
from tripletalk.store.store import Store

_BUCKETS = (0.005, 0.01, 0.02, 0.035, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)


class Metrics:
    def __init__(self, store: Store) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._requests = Counter(
            "tripletalk_requests", "HTTP requests", ["method", "path", "status"], registry=registry
        )
        self._request_seconds = Histogram(
            "tripletalk_request_seconds", "Time to answer", ["method", "path"], buckets=_BUCKETS, registry=registry
        )
        self._replies = Counter("tripletalk_replies", "Chat replies", ["route", "writer"], registry=registry)
        self._reply_seconds = Histogram(
            "tripletalk_reply_seconds", "Time to reply", ["route"], buckets=_BUCKETS, registry=registry
        )
        self._gauge("tripletalk_active_version", "The active model version", store.versions.active_id)
        self._gauge("tripletalk_updates_waiting", "Updates in the queue", store.updates.waiting)

    def count_request(self, method: str, path: str, status: int, seconds: float) -> None:
        self._requests.labels(method, path, status).inc()
        self._request_seconds.labels(method, path).observe(seconds)

    def count_reply(self, reply: Reply, seconds: float) -> None:
        self._replies.labels(reply.route, reply.writer).inc()
        self._reply_seconds.labels(reply.route).observe(seconds)

    def render(self) -> bytes:
        return generate_latest(self._registry)

    def _gauge(self, name: str, meaning: str, read: Callable[[], int]) -> None:
        def reading() -> float:
            # The other metrics matter most while the database is down.
            try:
                return read()
            except Unavailable:
                return math.nan

        Gauge(name, meaning, registry=self._registry).set_function(reading)
