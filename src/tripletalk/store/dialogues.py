"""Dialogues that an admin uploaded, for replay and for the retrieval strategy."""

from collections.abc import Sequence

from sqlalchemy import select

from tripletalk.core.errors import InvalidInput
from tripletalk.core.records import Fact, Message
from tripletalk.store.checks import LONGEST_DOMAIN, check_text
from tripletalk.store.entries import Body, Entries
from tripletalk.store.records import Dialogue
from tripletalk.store.schema import documents, entries, live


class Dialogues(Entries[Dialogue]):
    kind = "dialogue"
    noun = "dialogue"

    def all(self) -> list[list[Message]]:
        return [list(dialogue.messages) for dialogue in self._all()]

    def exchanges(self, reply_ids: Sequence[int]) -> list[tuple[str, str]]:
        """(context, reply) for search hits, in their order. A reply that opens its dialogue has an empty context."""
        statement = (
            select(documents.c.id, documents.c.position, entries.c.body)
            .join(entries, entries.c.row == documents.c.owner)
            .where(documents.c.id.in_(reply_ids), documents.c.kind == "reply", live(entries))
        )
        found = {}
        for id, position, body in self._database.rows(statement):
            texts = ["", *(message["content"] for message in body["messages"])]
            found[id] = texts[position], texts[position + 1]
        return [found[id] for id in reply_ids if id in found]

    def _body(self, item: Dialogue) -> Body:
        if not item.messages:
            raise InvalidInput("there are no messages.")
        check_text("domain", item.domain, LONGEST_DOMAIN)
        messages = []
        for message in item.messages:
            check_text("a message", message.content)
            triples = [[fact.entity, fact.attribute, fact.value] for fact in message.facts]
            messages.append({"role": message.role, "content": message.content, "facts": triples})
        return {"messages": messages, "domain": item.domain}

    def _item(self, body: Body, id: int) -> Dialogue:
        domain = body["domain"]
        messages = (
            Message(one["role"], one["content"], tuple(Fact(e, a, v, domain) for e, a, v in one["facts"]))
            for one in body["messages"]
        )
        return Dialogue(tuple(messages), domain, id)
