"""Swaps, rollbacks and a damaged version, with the real bot and its shipped weights on two servers."""

import time

import pytest
from sqlalchemy import update

from tests.cluster.installation import FULL, both_set_ups
from tests.cluster.servers import wait_until
from tripletalk.core.updates import Outcome
from tripletalk.models.adapters import adapter_name
from tripletalk.models.parts import Part, pack, shipped_part
from tripletalk.store.schema import version_parts

pytestmark = pytest.mark.cluster

SWAPS = 100 if FULL else 10
QUESTION = "What is the price of the Kettle?"
ADAPTER = adapter_name("knowledge", "en")


def publish(site, scale, parent):
    """A version with the shipped adapter times `scale`. At 0 it writes no valid frame, so templates answer."""
    shipped = shipped_part(ADAPTER)
    part = pack(Part({name: tensor * scale for name, tensor in shipped.tensors.items()}, shipped.about))
    # The servers must not train it themselves, so it is claimed the moment it is queued.
    lease = None
    while lease is None:
        lease = site.store.leases.claim(update_id := site.store.updates.start().id)
        if lease is None:
            site.store.updates.cancel(update_id)
    site.store.leases.publish(lease, parent, Outcome("passed", {"summary": []}, {ADAPTER: part}))
    return site.store.updates.get(lease.update_id)


@both_set_ups(quick="cluster")
def test_no_request_fails_or_mixes_versions(install, report):
    site = install(servers=2, real_bot=True)
    mute = publish(site, 0, parent=0).version
    # It babbles up to the length limit, which is slow. Once for each server is enough: then the cache answers.
    for api in site.apis:
        api.ask(QUESTION)
    writers = {0: "model", mute: "template"}
    with site.traffic(clients=16, message=QUESTION) as traffic:
        for swap in range(SWAPS):
            path = f"/v1/versions/{mute}/activate" if swap % 2 else "/v1/versions/rollback"
            admin, other = site.apis if swap % 4 < 2 else reversed(site.apis)
            active = admin.call("POST", path, None if swap % 2 else {})["id"]
            assert other.ask(QUESTION)["model_version"] == active
            time.sleep(0.1)
    assert not traffic.failures
    assert {(reply["model_version"], reply["writer"]) for reply in traffic.replies} == set(writers.items())
    report(f"{SWAPS} swaps, {len(traffic.replies)} replies")

    # Held, since its parent is not active. A server that loaded it while it was sound would go on serving it.
    site.api.call("POST", "/v1/versions/rollback", {})
    damaged = publish(site, 1, parent=mute)
    assert damaged.status == "held"
    site.api.call("POST", f"/v1/versions/{mute}/activate")
    with site.traffic(message=QUESTION) as traffic:
        with site.store.database.write() as connection:
            connection.execute(
                update(version_parts).where(version_parts.c.version == damaged.version).values(data=b"?")
            )
            connection.exec_driver_sql(f"UPDATE state SET active_version = {damaged.version}")
        answered = len(traffic.responses)
        wait_until(lambda: len(traffic.responses) > answered + 8)
    assert (traffic.failures, {reply["model_version"] for reply in traffic.replies}) == ({}, {mute})
    assert "damaged" in site.end_of(damaged.id)["report"]["summary"][0]
