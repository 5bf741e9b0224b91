from contextlib import closing
from datetime import date, timedelta

from tripletalk.core.names import name_keys
from tripletalk.core.records import Attribute, Entity, Fact, Faq
from tripletalk.store.protocols import Name
from tripletalk.store.records import Wording
from tripletalk.store.store import open_store

KETTLE = Entity("default", "Aurora Kettle")
DAY = timedelta(days=1)


def values(facts):
    return [fact.value for fact in facts]


def test_facts_come_back_exactly_and_in_the_order_they_were_sent(store):
    sent = [("b", "code", "0072"), ("a", "code", " 1.10 "), ("b", "note", "50% 'off'\n好"), ("b", "code", "NA")]
    store.add(facts=[Fact(*triple) for triple in sent])
    assert [(f.entity, f.attribute, f.value) for f in store.facts.export()] == sent
    assert values(store.knowledge.facts_of(Entity("default", "b"))) == ["0072", "50% 'off'\n好", "NA"]
    assert values(store.knowledge.facts_with("code")) == ["0072", " 1.10 ", "NA"]
    assert values(store.knowledge.facts_with("code", limit=1)) == ["0072"]
    assert values(store.knowledge.facts_with("code", "na")) == ["NA"]


def test_an_entity_is_its_domain_and_its_exact_name(store):
    store.add(facts=[Fact("clang", "is", "C"), Fact("clang++", "is", "C++"), Fact("clang", "is", "noise", "sounds")])
    assert values(store.knowledge.facts_of(Entity("default", "clang"))) == ["C"]
    assert len(store.knowledge.names(["clang"])) == 3


def test_names_and_aliases_are_found_by_every_key_until_their_facts_go(store):
    store.add(facts=[Fact("Aurora Kettle", "price", "$49"), Fact("Aurora Kettle", "别名", "极光壶")])
    keys = name_keys("Aurora Kettle") | name_keys("极光壶")
    assert set(store.knowledge.names(keys)) == {
        Name(key, text, KETTLE) for text in ("Aurora Kettle", "极光壶") for key in name_keys(text)
    }
    store.facts.delete_where(attribute="别名")
    assert {name.text for name in store.knowledge.names(keys)} == {"Aurora Kettle"}
    store.facts.delete_where(entity="Aurora Kettle")
    assert store.knowledge.names(keys) == []


def test_lookups_take_any_number_of_keys(store):
    store.add(facts=[Fact("n7", "size", "n9")])
    keys = [f"n{number}" for number in range(70_000)] + ["\0", '"']
    assert [name.text for name in store.knowledge.names(keys)] == ["n7"]
    assert store.knowledge.attributes_of_values(keys) == [("n9", "size")]


def test_each_prefix_gives_its_first_names_in_key_order(store):
    store.add(facts=[Fact(name, "is", "x") for name in ("abd", "abc", "abe", "b", "北京", "北海")])
    assert [name.key for name in store.knowledge.names_starting(["ab", "北", "z"], 2)] == ["abc", "abd", "北京", "北海"]


def test_a_value_gives_each_of_its_attributes_once(store):
    store.add(facts=[Fact(f"e{n}", attribute, "Yes") for n in range(3) for attribute in ("wifi", "parking")])
    assert sorted(store.knowledge.attributes_of_values(["yes", "no"])) == [("yes", "parking"), ("yes", "wifi")]


def test_facts_outside_their_dates_are_listed_but_never_used(store):
    today = date.today()
    store.add(
        facts=[
            Fact("Aurora Kettle", "price", "old", valid_until=today - DAY),
            Fact("Aurora Kettle", "price", "now", valid_from=today, valid_until=today),
            Fact("Soon", "launch", "new", valid_from=today + DAY),
        ]
    )
    knowledge = store.knowledge
    assert values(knowledge.facts_of(KETTLE)) == values(knowledge.facts_with("price")) == ["now"]
    assert knowledge.names(["soon"]) == knowledge.names_starting(["so"], 5) == []
    assert knowledge.attributes_of_values(["old", "new"]) == []
    assert knowledge.attributes() == [Attribute("price", ("now",))]
    assert len(store.facts.page().items) == 3


def test_attributes_carry_samples_and_what_was_taught(store):
    store.add(facts=[Fact(f"e{n}", name, str(n // 2)) for name in "abc" for n in range({"a": 199}.get(name, 300))])
    store.wordings.put(Wording("b", ("how big?",), {"zh": "大小"}))
    samples = tuple("01234567")
    assert store.knowledge.attributes() == [
        Attribute("a", samples),
        Attribute("b", samples, ("how big?",), (("zh", "大小"),)),
        Attribute("c", samples),
    ]


def test_another_connection_sees_a_write_at_once(store, settings):
    with closing(open_store(settings)) as other:
        revision, faq_revision = other.knowledge.revision(), other.knowledge.faq_revision()
        assert other.knowledge.attributes() == []
        store.add(facts=[Fact("Aurora Kettle", "price", "$49")])
        assert other.knowledge.attributes() == [Attribute("price", ("$49",))]
        assert other.knowledge.revision() != revision
        assert other.knowledge.faq_revision() == faq_revision
        store.add(faqs=[Faq(("Open when?",), "Always.")])
        assert other.knowledge.faq_revision() != faq_revision
        assert other.admin_key() == store.admin_key()
