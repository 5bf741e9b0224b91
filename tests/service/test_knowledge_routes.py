import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tripletalk.service.schemas.fields import is_blank

PRICE = ("Aurora Kettle", "price", "$49")
JSON = {"Content-Type": "application/json"}


def counts(result):
    return result["added"], result["replaced"], result["removed"], result["unchanged"]


def test_facts_are_objects_or_triples_and_writes_close_together_share_an_update(service):
    first = service.add({"entity": "Aurora Kettle", "attribute": "price", "value": "$49", "valid_until": "2099-12-31"})
    second = service.add(("Aurora Kettle", "colour", "blue"), domain="shop", source="feed")
    assert counts(first) == counts(second) == (1, 0, 0, 0)
    assert first["update_id"] == second["update_id"] == 1
    listed = service.call("GET", "/v1/facts")["items"]
    assert [(f["domain"], f["source"], f["valid_until"]) for f in listed] == [
        ("default", None, "2099-12-31"),
        ("shop", "feed", None),
    ]


def test_json_numbers_and_booleans_are_stored_as_written(service):
    written = ["1.10", "1e3", "-0", "0.0", "49", "1E+999", "9" * 5000, "true", "false"]
    facts = ",".join(f'["Thing", "a{place}", {value}]' for place, value in enumerate(written))
    assert service.admin.post("/v1/facts", content=f'{{"facts": [{facts}]}}', headers=JSON).status_code == 200
    assert [value for _, _, value in service.triples()] == written


texts = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=30).filter(lambda t: not is_blank(t))


@settings(max_examples=40)
@given(entity=texts, attribute=texts, value=texts)
def test_any_text_comes_back_exactly_and_can_be_deleted(shared_service, entity, attribute, value):
    shared_service.add((entity, attribute, value))
    [fact] = shared_service.call("GET", "/v1/facts", entity=entity, attribute=attribute)["items"]
    assert (fact["entity"], fact["attribute"], fact["value"]) == (entity, attribute, value)
    assert shared_service.call("DELETE", "/v1/facts", entity=entity)["deleted"] == 1


def test_a_second_value_needs_a_mode(service):
    service.add(PRICE)
    refused = service.admin.post("/v1/facts", json={"facts": [["Mug", "price", "$5"], [*PRICE[:2], "$45"]]})
    assert (refused.status_code, refused.json()["error"]["code"]) == (409, "conflict")
    assert "Aurora Kettle" in refused.json()["error"]["message"]
    assert service.triples() == [PRICE]
    assert counts(service.add((*PRICE[:2], "$45"), mode="replace")) == (0, 1, 0, 0)
    assert counts(service.add((*PRICE[:2], "€42"), mode="add")) == (1, 0, 0, 0)


def test_pages_cover_a_list_once(service):
    service.add(*[(f"Item {number}", f"size {number}", str(number)) for number in range(7)])
    for path in ("/v1/facts", "/v1/attributes"):
        pages = [service.call("GET", path, limit=3)]
        while pages[-1]["next"]:
            pages.append(service.call("GET", path, limit=3, cursor=pages[-1]["next"]))
        assert [len(page["items"]) for page in pages] == [3, 3, 1]
        assert [item for page in pages for item in page["items"]] == service.call("GET", path)["items"]
    assert len(service.call("GET", "/v1/facts", q="item 3", entity="")["items"]) == 1


def test_edits_and_deletions_hold_at_once_and_can_be_undone(service):
    service.add(PRICE)
    edited = service.call("PATCH", "/v1/facts/1", {"value": 45})["fact"]
    assert service.call("GET", f"/v1/facts/{edited['id']}") == edited
    assert service.ask("Aurora Kettle price")["reply"] == "price: 45."
    deleted = service.call("DELETE", f"/v1/facts/{edited['id']}")
    assert service.ask("Aurora Kettle price")["route"] == "unknown"
    service.call("POST", f"/v1/changes/{deleted['change_id']}/undo")
    service.call("POST", "/v1/changes/undo")
    assert service.triples() == [PRICE]
    actions = [change["action"] for change in service.call("GET", "/v1/changes")["items"]]
    assert actions == ["undo", "undo", "delete", "edit", "add"]


DIALOGUE = {
    "messages": [{"role": "user", "content": "Price?"}, {"role": "assistant", "content": "$49", "facts": [PRICE]}]
}
SHELVES = {
    "/v1/faqs": ({"faqs": [{"questions": ["Open today?"], "answer": "Always."}]}, "Always."),
    "/v1/passages": ({"passages": ["It costs $49.", "", " "], "domain": "shop"}, "It costs $49."),
    "/v1/dialogues": ({"dialogues": [DIALOGUE]}, "Aurora Kettle"),
    "/v1/gate-tests": ({"question": "Price?", "expected": [{"entity": "Mug", "attribute": "price"}]}, "Mug"),
}


@pytest.mark.parametrize("path", SHELVES)
def test_whatever_is_stored_can_be_listed_and_deleted(service, path):
    body, text = SHELVES[path]
    assert service.call("POST", path, body)["added"] == 1
    [item] = service.call("GET", path, q=text)["items"]
    assert service.call("GET", f"{path}/{item['id']}") == item
    assert service.call("DELETE", f"{path}/{item['id']}")["deleted"] == 1
    assert service.admin.get(f"{path}/{item['id']}").status_code == 404
    service.call("POST", "/v1/changes/undo")
    assert service.call("DELETE", path)["deleted"] == 1
    assert service.call("GET", path)["items"] == []


def test_an_faq_keeps_its_id_when_edited(service):
    service.call("POST", "/v1/faqs", SHELVES["/v1/faqs"][0])
    service.call("PUT", "/v1/faqs/1", {"questions": ["Open on Sunday?"], "answer": "No."})
    assert service.call("GET", "/v1/faqs")["items"] == [{"id": 1, "questions": ["Open on Sunday?"], "answer": "No."}]


def test_teaching_questions_keeps_the_labels(service):
    service.call("PUT", "/v1/attributes/km/h", {"labels": {"zh": "时速"}})
    assert service.call("GET", "/v1/attributes/km/h")["labels"] == {"zh": "时速"}
    service.add(("Scooter", "km/h", "25"))
    service.call("PUT", "/v1/attributes/km/h", {"questions": ["How fast is it?"]})
    taught = {"name": "km/h", "samples": ["25"], "questions": ["How fast is it?"], "labels": {"zh": "时速"}}
    assert service.call("GET", "/v1/attributes/km/h") == taught
    assert service.admin.get("/v1/attributes/mph").status_code == 404
