"""A bound on work in progress, so that overload is refused instead of queued without end."""

from collections.abc import Iterator
from contextlib import contextmanager

from tripletalk.core.errors import Unavailable


class Places:
    """For the event loop's thread only."""

    def __init__(self, count: int) -> None:
        self._free = count

    @contextmanager
    def taken(self) -> Iterator[None]:
        if not self._free:
            raise Unavailable("The service is busy. Try again in a moment.")
        self._free -= 1
        try:
            yield
        finally:
            self._free += 1
