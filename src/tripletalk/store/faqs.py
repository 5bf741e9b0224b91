"""FAQ entries. An entry is its answer, and a question that is sent with a new answer moves to it."""

from collections import defaultdict
from collections.abc import Iterable

from tripletalk.core.errors import InvalidInput
from tripletalk.core.records import Faq
from tripletalk.core.text import fold
from tripletalk.store.checks import check_text
from tripletalk.store.entries import Body, Entries
from tripletalk.store.indexing import EntryRow
from tripletalk.store.ledger import Draft
from tripletalk.store.schema import current, entries


class Faqs(Entries[Faq]):
    kind = "faq"
    noun = "FAQ entry"

    def all(self) -> list[Faq]:
        return self._all()

    def write(self, draft: Draft, items: Iterable[Faq]) -> None:
        said: dict[str, list[str]] = defaultdict(list)
        for body in self._bodies(items):
            said[body["answer"]] += body["questions"]
        if not said and not draft.options.sync:
            return
        rows = self._rows(current(entries))
        own = [row for row in rows if draft.source_id and row.source_id == draft.source_id]
        repeated = {row.row: row.body["answer"] for row in own if _is_repeated(row, said)}
        draft.result.unchanged += len(set(repeated.values()))
        for answer in repeated.values():
            said.pop(answer, None)

        touched = self._merge(draft, said, [row for row in rows if not row.shadow and row.row not in repeated])
        asked = _keys(question for questions in said.values() for question in questions)
        for row in own:
            if row.shadow and row.row not in repeated and (row.body["answer"] in said or asked & _asked_in(row)):
                draft.remove_entry(row)
                touched.add(row.row)
        if draft.options.sync:
            self._withdraw(draft, len(own), [row for row in own if row.row not in touched and row.row not in repeated])

    def _merge(self, draft: Draft, said: dict[str, list[str]], stored: list[EntryRow]) -> set[int]:
        """Write the entries and take their questions from the others. Gives the rows that it dealt with."""
        by_answer = {row.body["answer"]: row for row in stored}
        answer_to = {_key(question): answer for answer, questions in said.items() for question in questions}
        touched = set()
        for row in stored:
            moved = _asked_in(row) & answer_to.keys()
            if row.body["answer"] in said or not moved or draft.options.mode == "add":
                continue
            left = [question for question in row.body["questions"] if _key(question) not in moved]
            successor = answer_to[min(moved)]
            is_own = draft.source_id and row.source_id == draft.source_id
            if left and not (is_own and draft.options.sync):
                self._put(draft, {**row.body, "questions": left}, row)
            elif by_answer.setdefault(successor, row) is not row:
                self._remove(draft, row)
                draft.count(0, 1)
            touched.add(row.row)

        for answer, questions in said.items():
            old = by_answer.get(answer)
            if old:
                touched.add(old.row)
                questions = self._questions_kept(draft, old, answer, questions, answer_to) + questions
            self._put(draft, {"questions": _distinct(questions), "answer": answer}, old)
        return touched

    def _questions_kept(
        self, draft: Draft, old: EntryRow, answer: str, questions: list[str], answer_to: dict[str, str]
    ) -> list[str]:
        """A source restates its own entry whole. Anyone else adds questions to it."""
        if draft.options.mode == "add":
            return list(old.body["questions"])
        if old.body["answer"] != answer or (draft.source_id and old.source_id == draft.source_id):
            return []
        moved = answer_to.keys() & _asked_in(old) - _keys(questions)
        return [question for question in old.body["questions"] if _key(question) not in moved]

    def _body(self, item: Faq) -> Body:
        if not item.questions:
            raise InvalidInput("there are no questions.")
        for question in item.questions:
            check_text("a question", question)
        check_text("answer", item.answer)
        return {"questions": _distinct(item.questions), "answer": item.answer}

    def _item(self, body: Body, id: int) -> Faq:
        return Faq(tuple(body["questions"]), body["answer"], id)

    def _identity(self, body: Body) -> str:
        return str(body["answer"])


def _key(question: str) -> str:
    """Symbols stay, because "What is C?" is not "What is C++?"."""
    return " ".join(fold(question).split()).rstrip("?.!。 ")


def _keys(questions: Iterable[str]) -> set[str]:
    return set(map(_key, questions))


def _asked_in(row: EntryRow) -> set[str]:
    return _keys(row.body["questions"])


def _distinct(questions: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(questions))


def _is_repeated(row: EntryRow, said: dict[str, list[str]]) -> bool:
    return set(said.get(row.body["answer"], ())) == set(row.body["questions"])
