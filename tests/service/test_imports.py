import pytest

from tripletalk.service.files import ReadOptions
from tripletalk.service.importing import import_if_changed
from tripletalk.store.records import WriteOptions

SHEET = "Name,Price,Colour,Cost\nKettle,$49,blue,$20\nMug,$5,red,$1\n"


def upload(service, text, query=None, **fields):
    return service.admin.post("/v1/imports", files={"file": ("shop.csv", text.encode())}, data=fields, params=query)


def attributes(service):
    return {attribute for _, attribute, _ in service.triples()}


@pytest.mark.parametrize("how", [{"dry_run": True}, {"query": {"dry_run": True}}], ids=["form", "query"])
def test_a_dry_run_tells_what_would_change_and_stores_nothing(service, how):
    result = upload(service, SHEET, source="shop", include="*", **how).json()
    assert (result["added"], result["change_id"], result["update_id"]) == (6, None, None)
    assert result["preview"][0]["after"] == ["$49"]
    assert result["read"]["tables"][0]["entity_column"] == "Name"
    assert service.triples() == service.call("GET", "/v1/sources")["items"] == []


def test_a_source_remembers_its_domain_and_its_private_columns(service):
    upload(service, SHEET, source="shop", domain="kitchen", exclude=["Cost", "Colour"])
    result = upload(service, SHEET.replace("$49", "$45"), source="shop", sync=True).json()
    assert (result["added"], result["replaced"], result["removed"], result["unchanged"]) == (0, 1, 0, 1)
    assert {(fact.domain, fact.attribute) for fact in service.store.facts.export()} == {("kitchen", "Price")}


def test_a_stored_column_is_never_called_private(service):
    upload(service, SHEET, source="shop", include="*")
    refused = upload(service, SHEET, source="shop", exclude="Cost")
    assert refused.status_code == 409
    assert "--sync --force" in refused.json()["error"]["message"]
    upload(service, SHEET, source="shop", exclude="Cost", sync=True, force=True)
    assert attributes(service) == {"Price", "Colour"}
    upload(service, SHEET, source="shop", include="Cost")
    assert attributes(service) == {"Price", "Colour", "Cost"}


def test_faqs_and_passages_come_in_the_same_way(service):
    upload(service, "Question,Answer\nAre you open today?,Always.\n")
    upload(service, "The kettle is quiet and it boils quickly.", format="text", domain="kitchen")
    assert service.call("GET", "/v1/faqs")["items"][0]["answer"] == "Always."
    assert service.call("GET", "/v1/passages")["items"][0]["domain"] == "kitchen"


@pytest.mark.parametrize(
    ("text", "fields", "message"),
    [
        ("", {}, "shop.csv: the file is empty"),
        (SHEET, {"dryrun": True}, "dryrun: is not a known field"),
        (SHEET, {"layout": "tall"}, "layout: Input should be"),
        (SHEET, {"exclude": "Cots"}, "Cots"),
        (SHEET, {"domain": "a\0"}, "domain: must not contain a NUL"),
    ],
)
def test_a_refused_import_stores_nothing(shared_service, text, fields, message):
    refused = upload(shared_service, text, **fields)
    assert refused.status_code == 422
    assert message in refused.json()["error"]["message"]
    assert shared_service.triples() == []


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_an_export_imports_as_the_same_facts(service, format):
    service.add(("Kettle", "code", "0072"), ("Kettle", "note", '=1+1\r\n"two", lines'), ("水壶", "价格", " ¥5 "))
    service.add(("Kettle", "price", "$49"), domain="shop")
    before = sorted(service.triples())
    exported = service.admin.get("/v1/export", params={"format": format})
    assert exported.headers["Content-Disposition"] == f'attachment; filename="facts.{format}"'
    for domain in ("default", "shop"):
        service.call("DELETE", "/v1/facts", domain=domain)
    assert service.admin.post("/v1/imports", files={"file": (f"facts.{format}", exported.content)}).status_code == 200
    assert sorted(service.triples()) == before


def test_a_restart_imports_only_a_changed_file_and_keeps_corrections(service, tmp_path):
    sheet = tmp_path / "shop.csv"

    def restart():
        return import_if_changed(service.store, sheet, ReadOptions(), WriteOptions(source=str(sheet)))

    sheet.write_text("Name,Price\nKettle,$49\nMug,$5\n")
    assert restart().added == 2
    service.add(("Kettle", "Price", "$45"), mode="replace")
    assert restart() is None
    sheet.write_text("Name,Price\nKettle,$49\nMug,$6\n")
    assert restart().replaced == 1
    assert sorted(service.triples()) == [("Kettle", "Price", "$45"), ("Mug", "Price", "$6")]
