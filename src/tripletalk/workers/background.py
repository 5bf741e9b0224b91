"""What a server does beside answering: get updates run, keep the search index fresh, and apply retention."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from threading import Event, Thread

from tripletalk.core.errors import Unavailable
from tripletalk.core.settings import Settings
from tripletalk.store.store import Store
from tripletalk.workers.runner import run_update

logger = logging.getLogger(__name__)

DISPATCH_SECONDS = 0.25
INDEX_SECONDS = 1.0
RETENTION_SECONDS = 600.0
_SHUTDOWN_SECONDS = 5.0


@contextmanager
def background_work(store: Store, settings: Settings, learner: str | None = None) -> Iterator[None]:
    """The `updates` table is the queue. Whatever is due there is run here, or offered to Celery until it is taken."""
    stopping = Event()
    submit: Callable[[int], None] = partial(run_update, store, settings, learner=learner, stopping=stopping)
    if settings.redis_url:
        # Celery is part of the `cluster` extra.
        from tripletalk.workers.celery_queue import CeleryQueue

        submit = CeleryQueue(settings).offer

    def dispatch() -> None:
        if (update_id := store.leases.next_due()) is not None:
            submit(update_id)

    chores = {
        "Dispatching updates": (dispatch, DISPATCH_SECONDS),
        "Indexing": (store.search.keep_up, INDEX_SECONDS),
        "Retention": (store.apply_retention, RETENTION_SECONDS),
    }
    threads = [Thread(target=_repeat, args=(name, *chore, stopping), daemon=True) for name, chore in chores.items()]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopping.set()
        for thread in threads:
            thread.join(_SHUTDOWN_SECONDS)


def _repeat(name: str, chore: Callable[[], None], pause: float, stopping: Event) -> None:
    """A failure is logged once, not at every try."""
    failing = False
    while not stopping.is_set():
        try:
            chore()
            failing = False
        except Exception as error:
            if not failing:
                logger.warning("%s will be tried again: %s", name, error, exc_info=not isinstance(error, Unavailable))
            failing = True
        stopping.wait(max(pause, 1.0) if failing else pause)
