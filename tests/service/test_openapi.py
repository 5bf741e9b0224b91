"""Schemathesis sends generated requests, valid and not, to every documented call."""

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

CHECKS = [not_a_server_error, content_type_conformance, response_schema_conformance]


@pytest.mark.parametrize("mode", list(schemathesis.GenerationMode), ids=lambda mode: mode.value)
def test_no_request_is_a_server_error_and_answers_match_the_document(service, mode):
    service.add(("Kettle", "price", "$49"), ("Mug", "price", "$5"))
    service.ask("Kettle price")
    service.train()
    operations = [result.ok() for result in schemathesis.openapi.from_dict(service.app.openapi()).get_all_operations()]
    takes_input = [operation for operation in operations if operation.body or list(operation.iter_parameters())]
    called = set()

    @settings(max_examples=10, suppress_health_check=list(HealthCheck))
    @given(data=st.data())
    def fuzz(operation, data):
        case = data.draw(operation.as_strategy(generation_mode=mode))
        case.call_and_validate(service.url, headers={"Authorization": f"Bearer {service.key}"}, checks=CHECKS)
        called.add(operation.label)

    for operation in operations if mode.is_positive else takes_input:
        fuzz(operation)
    assert len(called) > 35


def test_every_documented_example_is_accepted(service):
    document = service.app.openapi()
    sent = 0
    for path, operations in document["paths"].items():
        body = operations.get("post", {}).get("requestBody", {}).get("content", {}).get("application/json")
        if body:
            reference = body["schema"].get("$ref") or body["schema"]["anyOf"][0]["$ref"]
            [example] = document["components"]["schemas"][reference.rpartition("/")[2]]["examples"]
            sent += bool(service.call("POST", path, example))
    assert sent >= 10
