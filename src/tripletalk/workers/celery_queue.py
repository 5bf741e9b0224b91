"""Updates as Celery tasks on Redis.

A message only wakes a worker. The update's row decides who runs it, so a message may be lost or come twice.
"""

import time
from contextlib import closing
from threading import Event

from celery import Celery, signals
from kombu.exceptions import OperationalError
from redis import RedisError

from tripletalk.core.errors import InvalidInput, Unavailable
from tripletalk.core.settings import Settings
from tripletalk.store.store import open_store
from tripletalk.workers.runner import run_update

QUEUE = "tripletalk"
TASK = "tripletalk.run_update"
OFFER_AGAIN_SECONDS = 3.0


def make_app(settings: Settings) -> Celery:
    if settings.redis_url is None:
        raise InvalidInput("A worker needs TRIPLETALK_REDIS_URL. Without Redis, `tripletalk serve` runs the updates.")
    app = Celery("tripletalk", broker=settings.redis_url.get_secret_value(), set_as_current=False)
    app.conf.update(
        task_default_queue=QUEUE,
        task_ignore_result=True,
        task_publish_retry=False,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_transport_options={"socket_timeout": 5, "socket_connect_timeout": 2},
        worker_prefetch_multiplier=1,
        worker_cancel_long_running_tasks_on_connection_loss=False,
    )
    return app


class CeleryQueue:
    def __init__(self, settings: Settings) -> None:
        self._app = make_app(settings)
        self._offered = (0, 0.0)

    def offer(self, update_id: int) -> None:
        """Call this for as long as the update is due. Messages do not pile up while no worker listens."""
        last_id, offered_at = self._offered
        if update_id == last_id and time.monotonic() - offered_at < OFFER_AGAIN_SECONDS:
            return
        try:
            with self._app.connection_for_write() as connection:
                connection.ensure_connection(max_retries=0)
                if not connection.default_channel.queue_declare(QUEUE).message_count:
                    self._app.send_task(TASK, (update_id,), connection=connection)
        except (OperationalError, RedisError) as error:
            raise Unavailable(f"Redis failed ({type(error).__name__}).") from error
        self._offered = update_id, time.monotonic()


def run_worker(settings: Settings, learner: str | None = None) -> None:
    """Run updates, one at a time, until a signal. An update that is cut short goes back to the queue."""
    app, stopping = make_app(settings), Event()
    signals.worker_shutting_down.connect(lambda **_: stopping.set(), weak=False)
    # With a receiver here, Celery leaves logging as the command line set it up.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    with closing(open_store(settings)) as store:

        @app.task(name=TASK)
        def run(update_id: int) -> None:
            run_update(store, settings, update_id, learner, stopping)

        # The work is in a child process, so a thread is enough, and the main one stays free to hear signals.
        app.Worker(pool="threads", concurrency=1, quiet=True, without_mingle=True, without_gossip=True).start()
