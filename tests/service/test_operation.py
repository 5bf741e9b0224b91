import json
import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tripletalk.core.errors import Unavailable
from tripletalk.core.records import Reply
from tripletalk.service.logs import StructuredFormatter
from tripletalk.service.server import listen, serving

HELLO = {"message": "hello"}


class WaitingBot:
    def __init__(self):
        self.asked, self.may_reply = threading.Semaphore(0), threading.Event()

    def reply(self, messages, version=None):
        self.asked.release()
        assert self.may_reply.wait(10)
        return Reply("Hello!", "open", "template", 0)


def samples(service):
    families = text_string_to_metric_families(service.admin.get("/metrics").text)
    return {(s.name, *map(s.labels.get, sorted(s.labels))): s.value for family in families for s in family.samples}


def assert_try_later(response):
    assert (response.status_code, response.json()["error"]["code"]) == (503, "unavailable")
    assert response.headers["Retry-After"] == "1"


def test_before_the_models_load_the_service_is_alive_and_takes_facts(service):
    service.app.state.context.chats.bot = None
    assert service.anyone.get("/healthz").status_code == 200
    assert_try_later(service.anyone.get("/readyz"))
    assert_try_later(service.anyone.post("/v1/chat", json=HELLO))
    assert service.add(("Mug", "price", "$5"))["added"] == 1


def test_while_the_database_is_down_calls_get_503_and_metrics_go_on(service, monkeypatch):
    def down(*_, **__):
        raise Unavailable("The database is down.")

    with monkeypatch.context() as patch:
        patch.setattr(service.store.database, "connect", down)
        for path in ("/readyz", "/v1/facts", "/v1/export"):
            assert_try_later(service.admin.get(path))
        assert_try_later(service.anyone.post("/v1/chat", json=HELLO))
        assert samples(service)["tripletalk_requests_total", "POST", "/v1/chat", "503"] == 1
    assert service.anyone.get("/readyz").status_code == 200


def test_overload_is_refused_at_once_instead_of_queued(serve):
    bot = WaitingBot()
    service = serve(bot=bot, max_concurrent_chats=2)
    with ThreadPoolExecutor() as pool:
        waiting = [pool.submit(service.ask, "hello") for _ in range(2)]
        assert bot.asked.acquire(timeout=10) and bot.asked.acquire(timeout=10)
        assert_try_later(service.anyone.post("/v1/chat", json=HELLO))
        assert service.anyone.get("/readyz").status_code == 200
        bot.may_reply.set()
    assert [answer.result()["reply"] for answer in waiting] == ["Hello!", "Hello!"]
    assert service.ask("hello")["reply"] == "Hello!"


def test_admin_calls_are_bounded_too_and_chat_goes_on(serve, monkeypatch):
    monkeypatch.setattr("tripletalk.service.app.MAX_ADMIN_REQUESTS", 1)
    service = serve()
    with service.app.state.context.admin_places.taken():
        assert_try_later(service.admin.get("/v1/facts"))
        assert service.ask("hello")["route"] == "unknown"
    assert service.admin.get("/v1/facts").status_code == 200


def test_shutdown_finishes_the_requests_in_flight(serve):
    bot = WaitingBot()
    service = serve(bot=bot)
    with ThreadPoolExecutor() as pool, listen("127.0.0.1", 0) as listener:
        with serving(service.app, listener):
            url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1/chat"
            answer = pool.submit(service.anyone.post, url, json=HELLO)
            assert bot.asked.acquire(timeout=10)
            threading.Timer(0.5, bot.may_reply.set).start()
        assert bot.may_reply.is_set()
        assert answer.result().json()["reply"] == "Hello!"


def test_a_port_in_use_says_what_to_do():
    with listen("127.0.0.1", 0) as taken, pytest.raises(Unavailable, match="another --port"):
        listen("127.0.0.1", taken.getsockname()[1])


def test_metrics_count_replies_by_route_and_requests_by_pattern(service):
    service.add(("Mug", "price", "$5"))
    for message in ("Mug price", "Mug price", "Cup price"):
        service.ask(message)
    service.admin.get("/v1/facts/1")
    service.admin.get("/no/such/page")
    found = samples(service)
    assert found["tripletalk_replies_total", "knowledge", "template"] == 2
    assert found["tripletalk_reply_seconds_count", "unknown"] == 1
    assert found["tripletalk_requests_total", "GET", "/v1/facts/{id}", "200"] == 1
    assert found["tripletalk_requests_total", "GET", "other", "404"] == 1
    assert (found[("tripletalk_active_version",)], found[("tripletalk_updates_waiting",)]) == (0, 1)


def test_logs_carry_the_request_id_and_no_text_or_key(service, caplog, monkeypatch):
    def fail(messages, version):
        raise ValueError(messages[-1].content)

    private = "my card is 4111"
    caplog.set_level(logging.INFO, "tripletalk")
    monkeypatch.setattr(caplog.handler, "formatter", StructuredFormatter(as_json=True))
    service.ask(private, conversation_id=private)
    service.call("GET", f"/v1/conversations/{private}")
    service.call("GET", "/v1/facts", q=private)
    monkeypatch.setattr(service.bot, "reply", fail)
    failed = service.admin.post("/v1/chat", json={"message": private}, headers={"X-Request-ID": "trace-0001"})
    assert (failed.status_code, failed.headers["X-Request-ID"]) == (500, "trace-0001")
    assert "trace-0001" in failed.json()["error"]["message"]

    # A request is logged after its answer has gone out.
    deadline = time.monotonic() + 5
    while caplog.text.count("\n") < 5 and time.monotonic() < deadline:
        time.sleep(0.01)
    lines = [json.loads(line) for line in caplog.text.splitlines()]
    assert [line.get("status") for line in lines] == [200, 200, 200, None, 500]
    assert lines[3]["event"].startswith("ValueError") and lines[3]["request_id"] == "trace-0001"
    assert "card" not in caplog.text + failed.text and service.key not in caplog.text


def test_erasing_removes_a_persons_text(service):
    service.ask("I am pat@example.com")
    found = service.call("POST", "/v1/erasures", {"text": "pat@example.com", "dry_run": True})
    assert sum(found["places"].values()) == 2
    assert service.call("POST", "/v1/erasures", {"text": "pat@example.com"}) == found
    for path in ("/v1/conversations", "/v1/unanswered"):
        assert "pat@" not in service.admin.get(path).text
