"""A rate limit for each client address."""

import math
import time
from collections import OrderedDict
from collections.abc import Callable

REMEMBERED_CLIENTS = 10_000


class Allowance:
    """A token bucket a client, holding one minute's requests. A rate of 0 means no limit. Not thread-safe."""

    def __init__(self, per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._per_minute = per_minute
        self._clock = clock
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def spend(self, client: str) -> int:
        """Take one request and return 0, or return the seconds until the client has one."""
        if not self._per_minute:
            return 0
        now, per_second = self._clock(), self._per_minute / 60
        left, counted_at = self._buckets.pop(client, (self._per_minute, now))
        left = min(self._per_minute, left + (now - counted_at) * per_second)
        self._buckets[client] = (left - 1 if left >= 1 else left, now)
        if len(self._buckets) > REMEMBERED_CLIENTS:
            self._buckets.popitem(last=False)
        return 0 if left >= 1 else math.ceil((1 - left) / per_second)
