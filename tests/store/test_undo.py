import random
import time
from contextlib import suppress

import pytest
from sqlalchemy import select

from tripletalk.core.errors import Conflict, NotFound
from tripletalk.core.names import name_keys
from tripletalk.core.records import Fact, Faq
from tripletalk.store import ledger, schema
from tripletalk.store.records import Passage, WriteOptions

REPLACE = WriteOptions("replace")


def prices(store):
    return {fact.entity: fact.value for fact in store.facts.export()}


def test_undo_brings_back_facts_with_their_ids_and_can_itself_be_undone(store):
    store.add(facts=[Fact("a", "price", "1"), Fact("b", "price", "1")])
    before = list(store.facts.export())
    undo = store.changes.undo(store.add(REPLACE, facts=[Fact("a", "price", "2")]).change_id)
    assert list(store.facts.export()) == before
    store.changes.undo(undo.change_id)
    assert prices(store) == {"a": "2", "b": "1"}
    with pytest.raises(Conflict, match="already undone"):
        store.changes.undo(2)
    assert [(change.action, change.undone_by) for change in store.changes.page().items] == [
        ("undo", None),
        ("undo", 4),
        ("add", 3),
        ("add", None),
    ]


def test_undo_leaves_a_later_correction_or_deletion_alone(store):
    store.add(facts=[Fact(name, "price", "1") for name in "abc"])
    raised = store.add(REPLACE, facts=[Fact(name, "price", "2") for name in "abc"])
    store.add(REPLACE, facts=[Fact("a", "price", "3")])
    store.facts.delete_where(entity="b")
    result = store.changes.undo(raised.change_id)
    assert (prices(store), result.replaced, result.unchanged) == ({"a": "3", "c": "1"}, 1, 2)


def test_undoing_a_deletion_does_not_put_an_old_value_beside_a_new_one(store):
    store.add(facts=[Fact("a", "price", "1")])
    deletion = store.facts.delete_where(entity="a")
    store.add(facts=[Fact("a", "price", "2")])
    with pytest.raises(Conflict, match="Later changes"):
        store.changes.undo(deletion.change_id)


def test_an_undone_import_can_be_sent_again(store):
    for _ in range(2):
        assert store.add(WriteOptions(source="sheet"), facts=[Fact("a", "price", "1")]).added == 1
        store.changes.undo()


def test_old_history_is_forgotten(store):
    store.add(facts=[Fact("a", "price", "1")])
    deletion = store.facts.delete_where(entity="a")
    store.changes.forget_before(time.time() + 1)
    assert store.database.rows(select(schema.removed_facts)) == []
    with pytest.raises(NotFound):
        store.changes.undo(deletion.change_id)


def random_change(store, draw):
    def some(make):
        return [make() for _ in range(draw.randrange(4))]

    source = draw.choice([None, "one", "two"])
    options = WriteOptions(draw.choice([None, "add", "replace"]), source, bool(source) and draw.random() < 0.3, True)
    facts, faqs = store.facts.page().items, store.faqs.all()
    match draw.randrange(8):
        case 0 if facts:
            return store.facts.delete(draw.choice(facts).id)
        case 1 if facts:
            return store.facts.edit(draw.choice(facts).id, value=draw.choice("123"))[0]
        case 2 if faqs:
            return store.faqs.edit(draw.choice(faqs).id, Faq((draw.choice("pqr"),), draw.choice("XYZ")))
        case 3 if faqs:
            return store.faqs.delete(draw.choice(faqs).id)
    return store.add(
        options,
        facts=some(lambda: Fact(draw.choice("ab"), draw.choice(["size", "alias"]), draw.choice("123"))),
        faqs=some(lambda: Faq(tuple(draw.sample("pqr", draw.randint(1, 2))), draw.choice("XYZ"))),
        passages=some(lambda: Passage(draw.choice("stu"), "default")),
    )


def snapshot(store):
    """All that can be seen, with the shadows too. Checks on the way that the indexes are exact."""
    facts = store.facts.page().items
    names = {(key, fact.entity) for fact in facts for key in name_keys(fact.entity)}
    names |= {(key, fact.entity) for fact in facts if fact.attribute == "alias" for key in name_keys(fact.value)}
    assert set(map(tuple, store.database.rows(select(schema.names.c.key, schema.names.c.entity)))) == names
    assert len({(fact.entity, fact.attribute, fact.value) for fact in facts}) == len(facts)
    faqs = store.faqs.all()
    assert len({faq.answer for faq in faqs}) == len({faq.id for faq in faqs}) == len(faqs)
    assert len(store.database.rows(select(schema.documents))) == sum(len(faq.questions) for faq in faqs)
    shadows = [
        sorted(store.database.rows(select(table.c.id, table.c.origin).where(schema.current(table), table.c.shadow)))
        for table in (schema.facts, schema.entries)
    ]
    return facts, faqs, store.passages.page().items, shadows


@pytest.mark.parametrize("seed", range(4))
def test_undoing_random_changes_walks_back_through_every_earlier_state(store, seed, monkeypatch):
    monkeypatch.setattr(ledger, "BATCH_ROWS", 3)
    draw, states = random.Random(seed), [snapshot(store)]
    for _ in range(30):
        with suppress(Conflict):
            if random_change(store, draw).change_id:
                states.append(snapshot(store))
        assert snapshot(store) == states[-1]
    assert len(states) > 10
    for state in reversed(states[:-1]):
        store.changes.undo()
        assert snapshot(store) == state
