import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from tests.cluster.servers import is_running, wait_until
from tripletalk.core.records import Fact
from tripletalk.core.settings import Settings
from tripletalk.store import updates
from tripletalk.store.store import open_store
from tripletalk.workers.background import background_work
from tripletalk.workers.runner import run_update

LEARNERS = "tests.workers.learners"


@pytest.fixture
def settings(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    return Settings(data=tmp_path, auto_update=True)


@pytest.fixture
def store(settings):
    with closing(open_store(settings)) as opened:
        yield opened


def trainer_of(store, settings, update_id):
    wait_until(lambda: store.updates.get(update_id).stage == "waiting")
    return psutil.Process(int((settings.data / "pid").read_text()))


def test_writes_close_together_share_one_update_that_activates(store, settings, monkeypatch):
    monkeypatch.setattr(updates, "QUIET_SECONDS", 0.1)
    (update_id,) = {store.add(facts=[Fact(name, "price", "1")]).update_id for name in "abc"}
    with background_work(store, settings, f"{LEARNERS}:passing"):
        wait_until(lambda: store.updates.get(update_id).finished_at)
    update = store.updates.get(update_id)
    assert (update.status, update.version, update.progress) == ("activated", store.versions.active_id(), 1)
    assert update.losses == [(0, 4), (0.25, 3), (0.5, 2), (0.75, 1)]
    assert update.report["niceness"] == min(19, os.nice(0) + 10)
    assert store.versions.weights(update.version).parts == {"head": b"+"}


@pytest.mark.parametrize(
    ("learner", "status", "attempts", "reason"),
    [
        ("rejected", "rejected", 1, "It got worse."),
        ("unchanged", "unchanged", 1, "Nothing is new."),
        ("diverging", "failed", 1, "The loss became NaN."),
        ("greedy", "failed", 1, "ran out of memory"),
        ("buggy", "failed", 1, "KeyError"),
        ("killed", "failed", 3, "was killed"),
    ],
)
def test_an_update_without_a_good_candidate_says_why(store, settings, learner, status, attempts, reason):
    update_id = store.updates.start().id
    for _ in range(5):
        run_update(store, settings, update_id, f"{LEARNERS}:{learner}")
    update = store.updates.get(update_id)
    assert (update.status, update.attempts, update.version, store.versions.active_id()) == (status, attempts, None, 0)
    assert reason in update.report["summary"][0]


def test_a_task_that_is_delivered_twice_trains_once(store, settings):
    update_id = store.updates.start().id
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: run_update(store, settings, update_id, f"{LEARNERS}:passing"), range(2)))
    assert (store.updates.get(update_id).attempts, len(store.versions.page().items)) == (1, 2)


def test_cancelling_stops_a_trainer_that_reports_no_progress(store, settings):
    update_id = store.updates.start().id
    with background_work(store, settings, f"{LEARNERS}:waiting"):
        trainer = trainer_of(store, settings, update_id)
        store.updates.cancel(update_id)
        wait_until(lambda: not is_running(trainer), seconds=5)
    assert (store.updates.get(update_id).status, store.versions.active_id()) == ("cancelled", 0)


def test_shutting_down_puts_the_update_back_at_no_cost(store, settings):
    update_id = store.updates.start().id
    with background_work(store, settings, f"{LEARNERS}:waiting"):
        trainer = trainer_of(store, settings, update_id)
    assert not is_running(trainer)
    assert (store.leases.next_due(), store.updates.get(update_id).attempts) == (update_id, 0)


def test_no_trainer_outlives_a_killed_parent(store, settings):
    update_id = store.updates.start().id
    program = (
        "from tripletalk.workers.runner import *; from tripletalk.store.store import open_store;"
        f"run_update(open_store(Settings()), Settings(), {update_id}, '{LEARNERS}:waiting')"
    )
    environment = {**os.environ, "TRIPLETALK_DATA": str(settings.data)}
    with subprocess.Popen([sys.executable, "-c", program], env=environment) as parent:
        try:
            trainer = trainer_of(store, settings, update_id)
        finally:
            parent.kill()
    wait_until(lambda: not is_running(trainer), seconds=5)
