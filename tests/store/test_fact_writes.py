import random
import time
from datetime import date

import pytest
from sqlalchemy import func, select

from tripletalk.core.errors import Conflict, InvalidInput, NotFound
from tripletalk.core.records import Fact
from tripletalk.store import ledger, schema
from tripletalk.store.records import Difference, WriteOptions


def write(store, *lines, **options):
    return store.add(WriteOptions(**options), facts=[Fact(*line.split()) for line in lines])


def stored(store):
    return sorted(f"{fact.entity} {fact.attribute} {fact.value}" for fact in store.facts.export())


def counts(result):
    return result.added, result.replaced, result.removed, result.unchanged


def rows_in(store, table):
    return store.database.scalar(select(func.count()).select_from(table))


def test_sending_the_same_facts_again_changes_nothing(store):
    assert counts(write(store, "k price 1", "k price 1", "k colour red")) == (2, 0, 0, 0)
    again = write(store, "k price 1")
    assert (counts(again), again.change_id, again.update_id) == ((0, 0, 0, 1), None, None)


def test_a_second_value_without_a_mode_is_refused_with_the_ways_out(store):
    write(store, "k price 1")
    with pytest.raises(Conflict, match=r'"k" already has "price" = "1".*"replace".*"add"'):
        write(store, "other price 5", "k price 2")
    assert stored(store) == ["k price 1"]


@pytest.mark.parametrize(
    ("before", "sent", "mode", "after"),
    [
        ("1", "2", "replace", "2"),
        ("1", "2", "add", "12"),
        ("12", "3", None, "123"),
        ("12", "23", "replace", "23"),
        ("1", "12", None, "12"),
    ],
)
def test_modes(store, before, sent, mode, after):
    write(store, *(f"k size {value}" for value in before))
    write(store, *(f"k size {value}" for value in sent), mode=mode)
    assert stored(store) == [f"k size {value}" for value in after]


def test_another_alias_needs_no_mode(store):
    write(store, "k alias a")
    assert counts(write(store, "k alias b")) == (1, 0, 0, 0)


def test_values_for_separate_periods_do_not_conflict_and_new_dates_correct_old_ones(store):
    store.add(facts=[Fact("k", "price", "1", valid_until=date(2030, 1, 31))])
    store.add(facts=[Fact("k", "price", "2", valid_from=date(2030, 2, 1))])
    assert counts(store.add(facts=[Fact("k", "price", "2", valid_from=date(2030, 3, 1))])) == (0, 1, 0, 0)
    assert [fact.valid_from for fact in store.facts.export()] == [None, date(2030, 3, 1)]


def test_a_source_corrects_its_own_values_only(store):
    write(store, "k colour red", source="sheet")
    write(store, "k colour blue", mode="add")
    assert counts(write(store, "k colour green", source="sheet")) == (0, 1, 0, 0)
    assert stored(store) == ["k colour blue", "k colour green"]
    write(store, "k price 1", source="sheet")
    with pytest.raises(Conflict):
        write(store, "k price 2", source="another sheet")


@pytest.mark.parametrize("options", [{}, {"sync": True}, {"mode": "replace"}])
def test_what_was_done_by_hand_stands_until_the_source_changes_that_pair(store, options):
    write(store, "k price 1", "k colour red", source="sheet")
    write(store, "k price 2", mode="replace")
    store.facts.edit(store.facts.page(attribute="price").items[0].id, value="3")
    store.facts.delete_where(entity="k", attribute="colour")
    assert write(store, "k price 1", "k colour red", source="sheet", **options).change_id is None
    assert stored(store) == ["k price 3"]
    write(store, "k price 4", "k colour blue", source="sheet", **options)
    assert stored(store) == ["k colour blue", "k price 4"]
    write(store, "k price 1", "k colour red", source="sheet", **options)
    assert stored(store) == ["k colour red", "k price 1"]


def test_a_source_can_correct_a_value_that_it_only_repeated(store):
    write(store, "k price 1")
    write(store, "k price 1", source="sheet")
    write(store, "k price 2", source="sheet")
    assert stored(store) == ["k price 2"]


def test_sync_removes_what_the_source_dropped_but_not_over_a_fifth(store):
    sheet = [f"e{number} price 1" for number in range(10)]
    write(store, *sheet, source="sheet")
    write(store, "mine price 1")
    write(store, "e9 price 2", mode="replace")
    with pytest.raises(Conflict, match="3 of this source's 10"):
        write(store, *sheet[:7], source="sheet", sync=True)
    assert store.facts.count() == 11
    assert counts(write(store, *sheet[:8], source="sheet", sync=True)) == (0, 0, 2, 8)
    write(store, source="sheet", sync=True, force=True)
    assert stored(store) == ["mine price 1"]


def test_changing_every_value_is_not_a_cut_off_file(store):
    write(store, "a price 1", "b price 1", source="sheet")
    assert counts(write(store, "a price 2", "b price 2", source="sheet", sync=True)) == (0, 2, 0, 0)


def test_a_fact_stays_while_another_source_still_lists_it(store):
    for source in "ab":
        write(store, "k price 1", source=source)
    write(store, source="a", sync=True, force=True)
    assert [fact.source for fact in store.facts.page().items] == ["b"]
    write(store, source="b", sync=True, force=True)
    assert stored(store) == []


def test_a_dry_run_shows_the_differences_and_writes_nothing(store):
    write(store, "a price 1", "b price 1", source="sheet")
    result = write(store, "a price 2", "c price 3", source="sheet", sync=True, force=True, dry_run=True)
    assert (counts(result), result.change_id) == ((1, 1, 1, 0), None)
    assert result.preview == [
        Difference("default", "a", "price", ("1",), ("2",)),
        Difference("default", "c", "price", (), ("3",)),
        Difference("default", "b", "price", ("1",), ()),
    ]
    assert stored(store) == ["a price 1", "b price 1"]


def test_a_source_remembers_its_options_only_from_a_write_that_succeeded(store):
    write(store, "k price 1", source="sheet", source_options={"skip": ["cost"]}, fingerprint="one")
    write(store, "k price 1", source="sheet", fingerprint="two")
    write(store, "k price 2", source="sheet", source_options={}, fingerprint="three", dry_run=True)
    source = store.sources.get("sheet")
    assert (source.options, source.fingerprint) == ({"skip": ["cost"]}, "two")


def test_a_deleted_source_can_be_imported_again(store):
    write(store, "k price 1", source="sheet")
    assert store.facts.delete_where(source="sheet").removed == 1
    assert write(store, "k price 1", source="sheet").added == 1


@pytest.mark.parametrize(
    ("fact", "cause"),
    [
        (Fact(" ", "a", "v"), "entity is blank"),
        (Fact("e", "a", "\0"), "value holds a NUL"),
        (Fact("\ud800", "a", "v"), "entity holds broken Unicode"),
        (Fact("e", "a" * 201, "v"), "attribute has 201 characters"),
        (Fact("e", "a", "v", valid_from=date(2030, 1, 2), valid_until=date(2030, 1, 1)), "valid_from is after"),
    ],
)
def test_a_bad_fact_is_named_and_nothing_is_stored(store, fact, cause):
    with pytest.raises(InvalidInput, match=f"Fact 2: {cause}"):
        store.add(facts=[Fact("k", "price", "1"), fact])
    assert stored(store) == []


def test_the_longest_names_fit_the_indexes(store):
    draw = random.Random(0)
    text = "".join(chr(draw.randrange(0x4E00, 0x9FA0)) for _ in range(20_000))
    facts = [Fact(text[:500], attribute, text, text[-100:]) for attribute in (text[600:800], "alias")]
    assert store.add(facts=facts).added == 2


def test_a_staged_import_is_invisible_and_leaves_nothing_if_it_fails(store, monkeypatch):
    monkeypatch.setattr(ledger, "BATCH_ROWS", 5)
    write(store, "old price 1")
    seen = []

    def fail_after_the_facts():
        seen.append((rows_in(store, schema.facts), stored(store), store.knowledge.names(["e1"])))
        store.unanswered.record("Other writers are not locked out.")
        raise InvalidInput("The file ends too soon.")
        yield

    facts = [Fact("old", "price", "2"), *(Fact(f"e{n}", "about", "It is a thing.") for n in range(30))]
    with pytest.raises(InvalidInput):
        store.add(WriteOptions("replace"), facts=facts, faqs=fail_after_the_facts())
    assert seen[0][0] > 25
    assert seen[0][1:] == (["old price 1"], [])
    assert [rows_in(store, table) for table in (schema.facts, schema.names, schema.documents)] == [1, 2, 0]
    assert write(store, "e1 price 1").added == 1
    assert stored(store) == ["e1 price 1", "old price 1"]


def test_listing_pages_filters_and_treats_the_query_as_text(store):
    write(store, *(f"e{number} price {number}" for number in range(5)), "Sale note 50%_Off")
    first = store.facts.page(limit=4)
    rest = store.facts.page(limit=4, cursor=first.next)
    assert ([fact.entity for fact in first.items + rest.items], rest.next) == (
        ["e0", "e1", "e2", "e3", "e4", "Sale"],
        None,
    )
    assert [[fact.entity for fact in store.facts.page(q=q).items] for q in ("%", "_oFF", "' OR 1")] == [
        ["Sale"],
        ["Sale"],
        [],
    ]
    assert [fact.value for fact in store.facts.by_ids([3, 99, 1])] == ["2", "0"]
    with pytest.raises(InvalidInput, match="cursor"):
        store.facts.page(cursor="-1")
    with pytest.raises(NotFound):
        store.facts.delete(10**30)
    with pytest.raises(InvalidInput):
        store.facts.delete_where()


def test_a_pair_with_very_many_values_is_not_quadratic(store):
    started = time.process_time()
    for first in (0, 10_000):
        store.add(facts=[Fact("shop", "sells", str(number)) for number in range(first, first + 10_000)])
    assert store.facts.count() == 20_000
    assert time.process_time() - started < 10
