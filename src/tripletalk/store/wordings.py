"""Example questions and labels that an admin taught for attributes."""

from tripletalk.store.checks import LONGEST_ATTRIBUTE, check_text
from tripletalk.store.entries import Body, Entries
from tripletalk.store.records import Wording, WriteResult
from tripletalk.store.schema import entries, live


class Wordings(Entries[Wording]):
    kind = "wording"
    noun = "wording"

    def all(self) -> list[Wording]:
        return self._all()

    def named(self, name: str) -> Wording | None:
        rows = self._rows(live(entries), entries.c.digest == self._digest({"name": name}))
        return self._item(rows[0].body, rows[0].id) if rows else None

    def put(self, wording: Wording) -> WriteResult:
        """Replace what was taught about the attribute."""
        return self.add([wording])

    def _body(self, item: Wording) -> Body:
        check_text("name", item.name, LONGEST_ATTRIBUTE)
        for question in item.questions:
            check_text("a question", question)
        for label in item.labels.values():
            check_text("a label", label, LONGEST_ATTRIBUTE)
        return {"name": item.name, "questions": list(dict.fromkeys(item.questions)), "labels": dict(item.labels)}

    def _item(self, body: Body, id: int) -> Wording:
        return Wording(body["name"], tuple(body["questions"]), body["labels"], id)

    def _identity(self, body: Body) -> str:
        return str(body["name"])
