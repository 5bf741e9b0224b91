"""Unpaired text, such as reviews and product pages, that updates learn wordings from."""

from tripletalk.store.checks import LONGEST_DOMAIN, check_text
from tripletalk.store.entries import Body, Entries
from tripletalk.store.records import Passage


class Passages(Entries[Passage]):
    kind = "passage"
    noun = "passage"

    def all(self) -> list[str]:
        return [passage.text for passage in self._all()]

    def _body(self, item: Passage) -> Body:
        check_text("text", item.text)
        check_text("domain", item.domain, LONGEST_DOMAIN)
        return {"text": item.text, "domain": item.domain}

    def _item(self, body: Body, id: int) -> Passage:
        return Passage(body["text"], body["domain"], id)
