"""Running one update: claim it, train in a child process, and keep the lease meanwhile."""

import logging
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from threading import Event
from typing import IO, cast

from tripletalk.core.errors import Unavailable
from tripletalk.core.settings import Settings
from tripletalk.store.leases import Lease
from tripletalk.store.store import Store
from tripletalk.workers.training_process import Failure, Job, patiently

logger = logging.getLogger(__name__)

LEARNER = "tripletalk.workers.learning:learn"
RENEWAL_SECONDS = 1.0


def run_update(
    store: Store, settings: Settings, update_id: int, learner: str | None = None, stopping: Event | None = None
) -> None:
    """Does nothing if it is not this update's turn, so running it twice is harmless.

    `learner` names the function that trains, as `module:function`. Only the child process imports it.
    """
    lease = store.leases.claim(update_id)
    if lease is None:
        return
    logger.info("Update %d started (attempt %d).", update_id, lease.attempt)
    stopping = stopping or Event()
    failure = _supervise(store, Job(settings, lease, learner or LEARNER), stopping)
    if stopping.is_set():
        store.leases.give_back(lease)
    elif failure:
        logger.warning("Update %d: %s", update_id, failure.reason)
        record = store.leases.retry if failure.passing else store.leases.fail
        patiently(lambda: record(lease, failure.reason))
    logger.info("Update %d is %s.", update_id, store.updates.get(update_id).status)


def _supervise(store: Store, job: Job, stopping: Event) -> Failure | None:
    command = [sys.executable, "-P", "-c", "from tripletalk.workers.training_process import main; main()"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as child:
        try:
            with suppress(BrokenPipeError):
                cast(IO[bytes], child.stdin).write(pickle.dumps(job))
            while not stopping.is_set() and _still_ours(store, job.lease):
                with suppress(subprocess.TimeoutExpired):
                    return _failure_of(child.wait(RENEWAL_SECONDS), cast(IO[bytes], child.stdout).read())
        finally:
            child.kill()
    return None


def _still_ours(store: Store, lease: Lease) -> bool:
    # Training goes on through an outage. If another worker has taken over by then, the next renewal says so.
    with suppress(Unavailable):
        return store.leases.renew(lease)
    return True


def _failure_of(exit_status: int, output: bytes) -> Failure | None:
    if output:
        return cast(Failure, pickle.loads(output))
    if exit_status == -signal.SIGKILL:
        return Failure("The training process was killed, most likely because the machine ran out of memory.", True)
    return Failure(f"The training process stopped with status {exit_status}.", True) if exit_status else None
