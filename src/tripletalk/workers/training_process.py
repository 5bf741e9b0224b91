"""The child process that trains and publishes one update.

Its parent sends a `Job` on standard input and keeps that pipe open. It answers with a `Failure` or with nothing.
"""

import logging
import math
import os
import pickle
import pkgutil
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from tripletalk.core.errors import TripletalkError, Unavailable
from tripletalk.core.settings import Settings
from tripletalk.store.leases import LEASE_SECONDS, Lease
from tripletalk.store.store import Store, open_store
from tripletalk.store.versions import DamagedVersion

logger = logging.getLogger(__name__)

NICENESS = 10
_REPORT_SECONDS = 0.5
_CURVE_POINTS = 400


@dataclass(frozen=True, slots=True)
class Job:
    settings: Settings
    lease: Lease
    learner: str


@dataclass(frozen=True, slots=True)
class Failure:
    """A `passing` failure is worth another attempt."""

    reason: str
    passing: bool = False


class LeaseLost(BaseException):
    """Not an Exception, so that no handler in the training code can swallow it."""


class Reporter:
    """The `Progress` of one update. It keeps a bounded loss curve and writes at most twice a second."""

    def __init__(self, store: Store, lease: Lease) -> None:
        self._store = store
        self._lease = lease
        self._losses: list[tuple[float, float]] = []
        self._stage = ""
        self._written_at = 0.0

    def __call__(self, stage: str, share: float, loss: float | None = None) -> None:
        if loss is not None and math.isfinite(loss):
            if len(self._losses) >= _CURVE_POINTS:
                self._losses = self._losses[::2]
            self._losses.append((round(share, 4), round(loss, 4)))
        if stage != self._stage or time.monotonic() - self._written_at >= _REPORT_SECONDS:
            self._stage, self._written_at = stage, time.monotonic()
            with suppress(Unavailable):
                if not self._store.leases.report_progress(self._lease, stage, share, self._losses):
                    raise LeaseLost


def patiently(write: Callable[[], None]) -> None:
    """Sit out a short outage of the database, rather than lose the result of training."""
    deadline = time.monotonic() + LEASE_SECONDS
    while time.monotonic() < deadline:
        with suppress(Unavailable):
            return write()
        time.sleep(0.5)
    write()


def train(job: Job) -> Failure | None:
    try:
        with closing(open_store(job.settings)) as store:
            parent = store.versions.weights(store.versions.active_id())
            progress = Reporter(store, job.lease)
            outcome = pkgutil.resolve_name(job.learner)(store, job.settings, parent, job.lease.options, progress)
            progress("publishing", 1.0)
            patiently(lambda: store.leases.publish(job.lease, parent.version, outcome))
    except LeaseLost:
        pass
    except TripletalkError as error:
        return Failure(str(error)[:2000], passing=isinstance(error, Unavailable | DamagedVersion))
    except Exception as error:
        logger.exception("Update %d failed.", job.lease.update_id)
        # torch reports a failed allocation as a RuntimeError.
        if isinstance(error, MemoryError) or any(words in str(error) for words in ("out of memory", "allocate memory")):
            return Failure("Training ran out of memory. Give the worker more, or use a smaller base model.")
        return Failure(f"Training failed with {type(error).__name__}: {str(error)[:500]}")
    return None


def main() -> None:
    answer = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    _give_way_to_serving()
    job = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if failure := train(job):
        os.write(answer, pickle.dumps(failure))


def _give_way_to_serving() -> None:
    os.nice(NICENESS)
    # When memory runs out, Linux should kill this process rather than the server.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)  # Returns when the pipe closes, however the parent ended.
    os._exit(1)
