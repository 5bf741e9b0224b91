import pytest

from tripletalk.core.errors import Conflict, InvalidInput, NotFound
from tripletalk.core.records import Fact, Faq, GateTest, Message
from tripletalk.store.records import Dialogue, Passage, Wording, WriteOptions

SHEET = WriteOptions(source="sheet", sync=True)


def faq(questions, answer):
    return Faq(tuple(questions.split()), answer)


def stored(store):
    return {entry.answer: " ".join(entry.questions) for entry in store.faqs.all()}


def test_questions_with_one_answer_make_one_entry(store):
    store.add(faqs=[faq("a", "X"), faq("b", "X")])
    store.add(faqs=[faq("c", "X")])
    assert stored(store) == {"X": "a b c"}
    assert store.add(faqs=[faq("b", "X")]).change_id is None


def test_a_question_sent_with_a_new_answer_moves_to_it(store):
    store.add(faqs=[faq("a b", "X"), faq("c? c++", "Y")])
    first = store.faqs.all()[0].id
    assert store.add(faqs=[faq("A b", "new X")]).replaced == 1
    store.add(faqs=[faq("c", "Z")])
    assert stored(store) == {"new X": "A b", "Y": "c++", "Z": "c"}
    assert store.faqs.get(first).answer == "new X"


def test_an_edit_stands_until_the_source_changes_that_entry(store):
    store.add(SHEET, faqs=[faq("a", "X")])
    store.faqs.edit(store.faqs.all()[0].id, faq("a", "by hand"))
    assert store.add(SHEET, faqs=[faq("a", "X")]).change_id is None
    for answer in ("Y", "X"):
        store.add(SHEET, faqs=[faq("a", answer)])
        assert stored(store) == {answer: "a"}


def test_sync_guards_entries_too(store):
    passages = [Passage(text, "default") for text in "abcde"]
    store.add(SHEET, passages=passages)
    with pytest.raises(Conflict, match="over a fifth"):
        store.add(SHEET, passages=passages[:3])
    assert store.add(SHEET, passages=passages[:4]).removed == 1
    assert store.passages.all() == list("abcd")


def test_one_bad_item_stores_nothing_of_any_kind(store):
    with pytest.raises(InvalidInput, match="Passage 2: text is blank"):
        store.add(facts=[Fact("k", "a", "v")], faqs=[faq("a", "X")], passages=[Passage(t, "d") for t in ("ok", " ")])
    assert (store.facts.count(), store.faqs.all(), store.passages.all(), store.updates.waiting()) == (0, [], [], 0)


def test_each_kind_comes_back_as_it_was_stored(store):
    messages = (Message("user", "多少钱？"), Message("assistant", "49元", (Fact("壶", "价格", "49元", "shop"),)))
    assert store.gate_tests.add([GateTest("Price?", (("k", "price"),))]).update_id is None
    store.add(dialogues=[Dialogue(messages, "shop")] * 2)
    for label in ("old", "价格"):
        store.wordings.put(Wording("price", ("How much?",), {"zh": label}))
    assert store.dialogues.all() == [list(messages)]
    assert store.gate_tests.all()[0].expected == (("k", "price"),)
    assert [wording.labels for wording in store.wordings.all()] == [{"zh": "价格"}]
    assert len(store.dialogues.page(q="多少").items) == 1
    with pytest.raises(NotFound):
        store.faqs.delete(store.wordings.named("price").id)
    assert (store.dialogues.clear().removed, len(store.gate_tests.all())) == (1, 1)
