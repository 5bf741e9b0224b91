import re

import pytest

from tripletalk.service.http.allowance import REMEMBERED_CLIENTS, Allowance

CHAT_KEY = "chat-key-for-tests"
HELLO = {"message": "hello"}
CHAT_PATHS = {"/v1/chat", "/v1/chat/completions", "/v1/models", "/v1/models/tripletalk"}
OPEN_PATHS = {"/healthz", "/readyz"}


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def chat_status(service, headers=None):
    return service.anyone.post("/v1/chat", json=HELLO, headers=headers).status_code


def test_every_call_but_chat_and_the_probes_needs_the_admin_key(serve):
    service = serve(chat_key=CHAT_KEY, public_chat=True)
    paths = service.anyone.get("/openapi.json").json()["paths"]
    calls = [(method, path) for path in paths.keys() - CHAT_PATHS - OPEN_PATHS for method in paths[path]]
    assert len(calls) > 40
    for method, path in calls:
        statuses = [
            service.anyone.request(method, re.sub(r"{\w+}", "1", path), headers=headers).status_code
            for headers in ({}, bearer(service.key[:-1]), {"Authorization": b"Bearer \xff"}, bearer(CHAT_KEY))
        ]
        assert statuses == [401, 401, 401, 403], (method, path)


def test_on_another_address_chat_needs_a_key(serve):
    service = serve(on_loopback=False, chat_key=CHAT_KEY)
    keys = ({}, bearer("wrong"), bearer(CHAT_KEY), bearer(service.key))
    assert [chat_status(service, key) for key in keys] == [401, 401, 200, 200]
    for path in CHAT_PATHS:
        assert service.anyone.request("POST" if "chat" in path else "GET", path).status_code == 401
    assert {service.anyone.get(path).status_code for path in OPEN_PATHS} == {200}


def test_a_reverse_proxy_does_not_make_the_world_local(serve):
    service = serve(allowed_hosts="bot.example")
    assert chat_status(service) == chat_status(service, {"Host": "localhost:8000"}) == 200
    assert chat_status(service, {"X-Forwarded-For": "203.0.113.9"}) == 401
    assert chat_status(service, {"Host": "bot.example"}) == 401
    assert chat_status(service, {"Host": "bot.example", **bearer(service.key)}) == 200


def test_on_another_address_listed_host_names_and_addresses_are_answered(serve):
    service = serve(on_loopback=False, public_chat=True, allowed_hosts="bot.example")
    hosts = ("bot.example:443", "203.0.113.9:8000", "other.example")
    assert [chat_status(service, {"Host": host}) for host in hosts] == [200, 200, 403]


def test_public_chat_is_limited_for_callers_without_a_key(serve):
    service = serve(on_loopback=False, public_chat=True, chats_per_minute=2, chat_key=CHAT_KEY)
    assert [chat_status(service) for _ in range(2)] == [200, 200]
    refused = service.anyone.post("/v1/chat", json=HELLO)
    assert refused.status_code == 429
    assert 20 < int(refused.headers["Retry-After"]) <= 30
    assert chat_status(service, bearer(CHAT_KEY)) == 200


def test_an_allowance_refills_is_per_client_and_forgets_the_oldest():
    now = [0.0]
    allowance = Allowance(per_minute=2, clock=lambda: now[0])
    assert [allowance.spend(client) for client in "aaab"] == [0, 0, 30, 0]
    now[0] = 30
    assert [allowance.spend("a"), allowance.spend("a")] == [0, 30]
    for client in range(REMEMBERED_CLIENTS):
        allowance.spend(str(client))
    assert allowance.spend("a") == 0


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "127.0.0.1.other.example", "Origin": "http://127.0.0.1.other.example"},
        {"Host": "[broken"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
    ids=str,
)
def test_another_web_page_cannot_reach_the_service(shared_service, headers):
    response = shared_service.anyone.post("/v1/chat", json=HELLO, headers=headers)
    assert (response.status_code, response.json()["error"]["code"]) == (403, "forbidden")
    assert "access-control-allow-origin" not in response.headers


def test_the_console_and_allowed_origins_can(serve):
    service = serve(allowed_origins="https://shop.example, http://localhost:3000")
    assert chat_status(service, {"Origin": service.url}) == 200
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization,content-type"}
    origin = {"Origin": "https://shop.example"}
    for response in (
        service.anyone.options("/v1/chat", headers=origin | asking),
        service.anyone.post("/v1/chat", json=HELLO, headers=origin),
    ):
        assert (response.status_code, response.headers["access-control-allow-origin"]) == (200, origin["Origin"])
    assert chat_status(service, {"Origin": "https://shop.example.other.example"}) == 403


def test_the_console_is_public_and_runs_no_foreign_script(shared_service):
    for path in ("/", "/console/index.html"):
        response = shared_service.anyone.get(path)
        assert response.status_code == 200
        assert response.headers["Content-Security-Policy"].startswith("default-src 'self';")
