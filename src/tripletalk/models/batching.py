"""Gathering the requests that wait for one model into one batch."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Batcher(Generic[Item, Result]):
    """Whichever caller finds the model free runs all that are waiting. A lone caller never waits for company."""

    def __init__(self, run: Callable[[Sequence[Item]], Sequence[Result]], most: int = 16) -> None:
        self._run, self._most = run, most
        self._waiting: list[tuple[Item, Future[Result]]] = []
        self._changed = threading.Condition()
        self._busy = False

    def __call__(self, item: Item) -> Result:
        future: Future[Result] = Future()
        with self._changed:
            self._waiting.append((item, future))
        while batch := self._take(future):
            try:
                for (_, waiter), result in zip(batch, self._run([item for item, _ in batch]), strict=True):
                    waiter.set_result(result)
            except Exception as error:
                for _, waiter in batch:
                    if not waiter.done():
                        waiter.set_exception(error)
            finally:
                with self._changed:
                    self._busy = False
                    self._changed.notify_all()
        return future.result()

    def _take(self, future: Future[Result]) -> list[tuple[Item, Future[Result]]]:
        """The next batch to run, or nothing once another caller has run this one's item."""
        with self._changed:
            self._changed.wait_for(lambda: future.done() or not self._busy)
            if future.done():
                return []
            self._busy = True
            batch, self._waiting = self._waiting[: self._most], self._waiting[self._most :]
            return batch
