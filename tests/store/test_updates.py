import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import update

from tripletalk.core.errors import Conflict, NotFound
from tripletalk.core.records import Fact
from tripletalk.core.updates import Example, Outcome, UpdateOptions
from tripletalk.store import leases, schema, updates
from tripletalk.store.versions import DamagedVersion


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(updates, "QUIET_SECONDS", 0)


def outcome(name="x"):
    return Outcome("passed", {"summary": []}, {"head": name.encode()}, (Example("en", "template", "", name, ""),))


def learn(store, name="x"):
    lease = store.leases.claim(store.updates.request())
    store.leases.publish(lease, store.versions.active_id(), outcome(name))
    return store.updates.get(lease.update_id)


def test_a_write_during_training_gets_the_next_update(store):
    first = store.add(facts=[Fact("a", "price", "1")]).update_id
    lease = store.leases.claim(first)
    second = store.add(facts=[Fact("b", "price", "1")]).update_id
    assert second != first
    assert store.leases.claim(second) is None
    store.leases.publish(lease, 0, outcome())
    assert store.leases.next_due() == second


def test_a_steady_stream_of_writes_cannot_put_an_update_off_for_ever(store, monkeypatch):
    monkeypatch.setattr(updates, "QUIET_SECONDS", 1000)
    update_id = store.updates.request()
    assert store.leases.next_due() is None
    later = time.time() + updates.LONGEST_WAIT_SECONDS
    monkeypatch.setattr(time, "time", lambda: later)
    assert store.updates.request() == store.leases.next_due() == update_id


def test_one_of_many_workers_gets_the_lease_with_the_options(store):
    update_id = store.updates.start(UpdateOptions(("template",), 0.5)).id
    with ThreadPoolExecutor(8) as pool:
        (lease,) = filter(None, pool.map(store.leases.claim, [update_id] * 8))
    assert lease.options == UpdateOptions(("template",), 0.5, forced=True)


def test_a_worker_whose_lease_ran_out_cannot_publish(store, monkeypatch):
    monkeypatch.setattr(leases, "LEASE_SECONDS", 0)
    update_id = store.updates.start().id
    stale, fresh = store.leases.claim(update_id), store.leases.claim(update_id)
    assert not store.leases.renew(stale)
    for lease, name in ((stale, "stale"), (fresh, "fresh"), (fresh, "again")):
        store.leases.publish(lease, 0, outcome(name))
    assert [version.id for version in store.versions.page().items] == [1, 0]
    assert store.versions.weights(1).parts == {"head": b"fresh"}


def test_an_update_that_keeps_losing_its_worker_fails(store, monkeypatch):
    monkeypatch.setattr(leases, "LEASE_SECONDS", 0)
    update_id = store.updates.start().id
    assert [bool(store.leases.claim(update_id)) for _ in range(4)] == [True, True, True, False]
    assert store.updates.get(update_id).status == "failed"


def test_a_cancelled_update_cannot_publish_and_an_ended_one_cannot_be_cancelled(store):
    lease = store.leases.claim(store.updates.start().id)
    store.updates.cancel(lease.update_id)
    store.leases.publish(lease, 0, outcome())
    assert (store.updates.get(lease.update_id).status, store.versions.active_id()) == ("cancelled", 0)
    with pytest.raises(Conflict, match="activated"):
        store.updates.cancel(learn(store).id)


@pytest.mark.parametrize(
    "lift", [lambda store: store.versions.activate(0), lambda s: s.updates.cancel(s.updates.start().id)]
)
def test_a_rollback_holds_running_and_automatic_updates_until_an_admin_lifts_it(store, lift):
    learn(store)
    running = store.leases.claim(store.updates.request())
    assert store.versions.rollback().id == 0
    store.leases.publish(running, 1, outcome())
    assert (store.updates.get(running.update_id).status, learn(store).status) == ("held", "held")
    assert store.versions.active_id() == 0
    lift(store)
    assert learn(store).status == "activated"


def test_a_version_activated_during_training_stays_active(store):
    learn(store)
    running = store.leases.claim(store.updates.request())
    store.versions.activate(0)
    store.leases.publish(running, 1, outcome())
    assert (store.updates.get(running.update_id).status, store.versions.active_id()) == ("held", 0)


def test_retention_keeps_the_versions_in_use(store):
    for name in "abcdef":
        learn(store, name)
    store.versions.activate(3)
    store.versions.keep_latest(1)
    assert [version.id for version in store.versions.page().items] == [6, 3, 2, 0]
    assert [store.versions.rollback().id for _ in range(2)] == [2, 0]
    with pytest.raises(Conflict, match="nothing to roll back"):
        store.versions.rollback()
    with pytest.raises(NotFound):
        store.versions.activate(1)


def test_a_damaged_version_gives_way_to_its_parent_and_its_update_says_why(store):
    learn(store)
    made = learn(store)
    with store.database.write() as connection:
        connection.execute(update(schema.version_parts).where(schema.version_parts.c.version == 2).values(data=b"?"))
    with pytest.raises(DamagedVersion):
        store.versions.weights(2)
    assert store.versions.active_id() == 1
    assert "checksum" in store.updates.get(made.id).report["summary"][0]
