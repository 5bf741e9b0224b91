"""An admin's own test questions, which every candidate version must keep passing."""

from tripletalk.core.records import GateTest
from tripletalk.store.checks import check_text
from tripletalk.store.entries import Body, Entries


class GateTests(Entries[GateTest]):
    kind = "gate_test"
    noun = "gate test"
    teaches = False

    def all(self) -> list[GateTest]:
        return self._all()

    def _body(self, item: GateTest) -> Body:
        check_text("question", item.question)
        return {"question": item.question, "expected": [list(pair) for pair in item.expected]}

    def _item(self, body: Body, id: int) -> GateTest:
        return GateTest(body["question"], tuple((entity, attribute) for entity, attribute in body["expected"]), id)

    def _identity(self, body: Body) -> str:
        return str(body["question"])
