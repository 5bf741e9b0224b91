"""Redis, the search server and PostgreSQL go away under a running cluster."""

import time
from contextlib import suppress

import httpx
import pytest

from tests.cluster.installation import slow
from tests.cluster.servers import wait_until

pytestmark = [pytest.mark.cluster, pytest.mark.parametrize("set_up", ["cluster"])]


def add_faq(site, word):
    site.api.call("POST", "/v1/faqs", {"faqs": [{"questions": [word], "answer": f"About {word}."}]})


def indexed(opensearch, word):
    with suppress(httpx.TransportError, KeyError):
        return httpx.get(f"{opensearch.url}/_count?q=faq:{word}", trust_env=False).json()["count"]


def test_chat_and_writes_go_on_without_redis_and_the_queue_recovers(install, redis, report):
    site = install()
    with site.traffic() as traffic:
        running = site.start_waiting_update()
        redis.stop()
        site.let_training_end()
        assert site.end_of(running)["status"] == "activated"
        add_faq(site, "parking")
        waiting = site.start_update("passing")
        time.sleep(2)
        assert site.store.updates.get(waiting).status == "queued"
        redis.start()
        started = time.monotonic()
        assert site.end_of(waiting)["status"] == "activated"
    assert not traffic.failures
    report(f"{len(traffic.replies)} replies; the waiting update ended {time.monotonic() - started:.0f} s after")


@slow
def test_chat_and_writes_go_on_without_the_search_server_and_the_index_recovers(install, opensearch, report):
    site = install()
    with site.traffic() as traffic:
        add_faq(site, "wifi")
        wait_until(lambda: indexed(opensearch, "wifi"))
        opensearch.stop()
        add_faq(site, "lift")
        assert [site.apis[1].ask(word)["reply"] for word in ("wifi", "lift")] == ["About wifi.", "About lift."]
        opensearch.start()
        started = time.monotonic()
        wait_until(lambda: indexed(opensearch, "wifi") and indexed(opensearch, "lift"))
    assert not traffic.failures
    report(f"{len(traffic.replies)} replies; index rebuilt {time.monotonic() - started:.0f} s after")


def test_a_postgresql_restart_gives_clear_503s_and_then_recovery(install, postgres, report):
    site = install()
    with site.traffic() as traffic:
        running = site.start_waiting_update()
        postgres.stop()
        try:
            for path, body in (("/v1/chat", {"message": "Kettle"}), ("/v1/facts", {"facts": [["Mug", "price", "$5"]]})):
                refusal = site.api.http.post(path, json=body)
                assert (refusal.status_code, "Retry-After" in refusal.headers) == (503, True)
                assert "database" in refusal.json()["error"]["message"]
            assert site.api.http.get("/healthz").is_success and not site.api.is_ready()
            time.sleep(1)
        finally:
            postgres.start()
        started = time.monotonic()
        wait_until(lambda: all(api.is_ready() for api in site.apis))
        recovery = time.monotonic() - started
        site.store.database.engine.dispose()
        site.let_training_end()
        assert site.end_of(running)["status"] == "activated"
        assert site.api.call("POST", "/v1/facts", {"facts": [["Mug", "price", "$5"]]})["added"] == 1
        assert site.apis[1].ask("Mug")["reply"] == "$5"
    assert set(traffic.failures) == {503}
    report(f"{traffic.failures[503]} 503s, {len(traffic.replies)} replies; ready {recovery:.1f} s after")
