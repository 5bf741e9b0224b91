"""Each refusal names the field and the cause, and changes nothing."""

import json
import socket
import urllib.error
import urllib.request

import pytest

from tripletalk.service.http import bodies

GOOD = ["Mug", "price", "$5"]
JSON = {"Content-Type": "application/json"}


@pytest.fixture
def refusal(shared_service):
    """Sends a request that must be refused, and gives its status and message."""
    shared_service.add(("Kettle", "price", "$49"))
    shared_service.call("POST", "/v1/faqs", {"faqs": [{"questions": ["Open?"], "answer": "Yes."}]})
    revision = shared_service.store.knowledge.revision()

    def send(method, path, **request):
        response = shared_service.admin.request(method, path, **{"headers": JSON} | request)
        assert response.json()["error"].keys() == {"code", "message"}
        assert shared_service.store.knowledge.revision() == revision
        return response.status_code, response.json()["error"]["message"]

    return send


def fact(**fields):
    return {"facts": [GOOD, {"entity": "Cup", "attribute": "price", "value": "$4"} | fields]}


def said(*contents, role="user"):
    return {"messages": [{"role": role, "content": content} for content in contents]}


@pytest.mark.parametrize(
    ("path", "body", "message"),
    [
        ("/v1/facts", fact(entity=""), "facts[1].entity: must not be blank"),
        ("/v1/facts", fact(attribute=" \u3000\u200b"), "facts[1].attribute: must not be blank"),
        ("/v1/facts", fact(value="a\0b"), "facts[1].value: must not contain a NUL"),
        ("/v1/facts", fact(value="\ud83d"), "facts[1].value: is not valid Unicode"),
        ("/v1/facts", fact(value=None), "facts[1].value: Input should be a valid string"),
        ("/v1/facts", fact(value=["a"]), "facts[1].value: Input should be a valid string"),
        ("/v1/facts", fact(value="x" * 20_001), "facts[1].value: String should have at most 20000"),
        ("/v1/facts", fact(valid_from=0), "facts[1].valid_from: must be a date"),
        ("/v1/facts", fact(valid_from="2030-02-01", valid_until="2030-01-01"), "facts[1]: valid_from must not be"),
        ("/v1/facts", fact(valid_untill="2030-01-01"), "facts[1].valid_untill: is not a known field"),
        ("/v1/facts", fact() | {"\ud83d": 1}, "is not valid Unicode"),
        ("/v1/facts", {"facts": [GOOD[:2]]}, "facts[0]: a fact as a list must be [entity, attribute, value]"),
        ("/v1/facts", {"facts": []}, "facts: List should have at least 1"),
        ("/v1/facts", {"facts": [GOOD] * 50_001}, "facts: List should have at most 50000"),
        ("/v1/facts", {"facts": [GOOD], "mode": "merge"}, "mode: Input should be 'add' or 'replace'"),
        ("/v1/facts", {"facts": [GOOD], "sync": True}, "sync needs a source"),
        ("/v1/facts", [GOOD], "body: must be a JSON object"),
        ("/v1/facts?dry_run=true", {"facts": [GOOD]}, "query: this call takes no query parameters"),
        ("/v1/faqs", {"faqs": [{"questions": ["Open?"]}]}, "faqs[0].answer: is required"),
        ("/v1/passages", {"passages": ["", " "]}, "passages: must not all be blank"),
        ("/v1/chat", {}, "send either message or messages"),
        ("/v1/chat", {"message": "hi"} | said("hi"), "send either message or messages"),
        ("/v1/chat", {"conversation_id": "7"} | said("hi"), "conversation_id goes with message"),
        ("/v1/chat", {"message": "\n"}, "message: must not be blank"),
        ("/v1/chat", {"message": 7.5}, "message: Input should be a valid string"),
        ("/v1/chat", {"message": "x" * 4_001}, "message: String should have at most 4000"),
        ("/v1/chat", said(), "must be the user's"),
        ("/v1/chat", said("hi", role="assistant"), "must be the user's"),
        ("/v1/chat", said("x" * 4_001), "at most 4000 characters"),
        ("/v1/chat", said("\ud83d", "hi"), "messages[0].content: is not valid Unicode"),
        ("/v1/chat/completions", said([{"type": "text", "text": "\udc00"}]), "content: is not valid Unicode"),
        ("/v1/updates", {"strategies": ["magic"]}, "strategies[0]: Input should be 'template'"),
        ("/v1/updates", {"replay_ratio": -1}, "replay_ratio: Input should be greater than or equal to 0"),
        ("/v1/versions/rollback", {"to": True}, "to: Input should be a valid integer"),
    ],
    ids=lambda part: part if isinstance(part, str) else "",
)
def test_invalid_fields(refusal, path, body, message):
    status, told = refusal("POST", path, content=json.dumps(body))
    assert status == 422
    assert message in told
    assert len(told) < 300


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b'{"facts": [', "not valid JSON: Expecting value: line 1 column 12"),
        (b'{"facts": [["Mug", "price", NaN]]}', "NaN is not a JSON value"),
        ('{"facts": [["杯", "价格", "5"]]}'.encode("gbk"), "not valid UTF-8, at byte 13"),
        (b"[" * 100_000, "nested too deeply"),
    ],
    ids=["cut off", "NaN", "GBK", "deep"],
)
def test_broken_json(refusal, body, message):
    status, told = refusal("POST", "/v1/facts", content=body)
    assert status == 400
    assert message in told


def test_a_body_without_its_content_type_says_what_to_send(refusal):
    status, told = refusal("POST", "/v1/chat", data={"message": "hi"}, headers={})
    assert status == 415
    assert "Content-Type: application/json" in told


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/v1/facts", 422),
        ("/v1/facts?entity=", 422),
        ("/v1/facts?entity=Kettle&attribute=", 422),
        ("/v1/facts?entity=Kettle&atribute=colour", 422),
        ("/v1/facts/" + "9" * 30, 422),
        ("/v1/facts/99", 404),
        ("/v1/faqs?q=closed", 422),
        ("/v1/faqs/", 404),
        ("/v1/conversations/", 422),
        ("/v1/versions", 405),
    ],
)
def test_a_slip_in_a_deletion_deletes_nothing(refusal, path, status):
    assert refusal("DELETE", path)[0] == status


@pytest.mark.parametrize(("path", "megabytes"), [("/v1/chat", 2), ("/v1/facts", 32)])
def test_a_chunked_body_is_refused_at_the_limit(refusal, path, megabytes):
    status, told = refusal("POST", path, content=(b" " * 2**20 for _ in range(megabytes + 1)))
    assert status == 413
    assert f"{megabytes} MB" in told


@pytest.mark.parametrize(
    ("path", "content_type"), [("/v1/facts", "application/json"), ("/v1/imports", "multipart/form-data; boundary=b")]
)
def test_a_declared_size_is_refused_before_the_body_is_sent(shared_service, path, content_type):
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {shared_service.key}\r\n"
    with socket.create_connection(("127.0.0.1", shared_service.admin.base_url.port), timeout=3) as connection:
        connection.sendall(f"{head}Content-Type: {content_type}\r\nContent-Length: {513 * 2**20}\r\n\r\n".encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_a_body_that_stalls_is_refused(shared_service, monkeypatch):
    monkeypatch.setattr(bodies, "GRACE_SECONDS", 0.1)
    with socket.create_connection(("127.0.0.1", shared_service.admin.base_url.port), timeout=5) as connection:
        connection.sendall(b"POST /v1/chat HTTP/1.1\r\nHost: localhost\r\nContent-Length: 90\r\n\r\n{")
        assert connection.recv(100).startswith(b"HTTP/1.1 408")


def test_a_client_that_reads_only_after_sending_still_gets_the_refusal(shared_service):
    request = urllib.request.Request(f"{shared_service.url}/v1/chat", b" " * 40 * 2**20, JSON)
    with pytest.raises(urllib.error.HTTPError) as refused:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
    assert json.load(refused.value)["error"]["code"] == "too_large"
