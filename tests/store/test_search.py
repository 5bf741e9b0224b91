"""One contract for FTS5, PostgreSQL and Elasticsearch. Scores differ between engines, so only ranks are asserted."""

from datetime import date

import httpx
import pytest

from tests.cluster.servers import free_port
from tripletalk.core.errors import Unavailable
from tripletalk.core.records import Fact, Faq, Message
from tripletalk.store import elastic
from tripletalk.store.records import Dialogue
from tripletalk.store.search import SqlSearch

FAQS = [
    Faq(("What is the delivery time?", "What is the time for delivery abroad?"), "delivery"),
    Faq(("What is the refund policy?",), "refund"),
    Faq(("What is the warranty?",), "warranty"),
    Faq(("怎么申请退款？",), "退款"),
    Faq(("这款可以退吗，有几个款式？",), "款式"),
]


def forbid_fallback(monkeypatch):
    monkeypatch.setattr(SqlSearch, "_best_documents", lambda *_: pytest.fail("the database answered"))


@pytest.fixture(params=["database", pytest.param("elasticsearch", marks=pytest.mark.cluster)])
def searched(request, settings, monkeypatch):
    if request.param == "database":
        return request.getfixturevalue("store")
    forbid_fallback(monkeypatch)
    return request.getfixturevalue("elastic_store")


def answers(store, text, limit=5, keep_up=True):
    if keep_up:
        store.search.keep_up()
    return [store.faqs.get(id).answer for id in store.search.search("faq", text, limit)]


def test_rare_words_count_most_and_an_entry_comes_once(searched):
    searched.add(faqs=FAQS)
    assert answers(searched, "what is the way to get REFUNDS", limit=1) == ["refund"]
    assert answers(searched, "delivery time") == ["delivery"]


def test_chinese_is_matched_by_pairs_of_characters_in_either_script(searched):
    searched.add(faqs=FAQS)
    assert answers(searched, "申請退款")[0] == "退款"


@pytest.mark.parametrize("query", ['" OR * NEAR(', "", "\0", "faq:* AND -", "' ; --"])
def test_a_query_is_only_text(searched, query):
    searched.add(faqs=FAQS)
    assert answers(searched, query) == []


def test_deleted_text_is_not_found_until_that_is_undone(searched):
    searched.add(faqs=FAQS)
    assert answers(searched, "warranty") == ["warranty"]
    searched.faqs.delete(searched.faqs.all()[2].id)
    assert answers(searched, "warranty") == []
    searched.changes.undo()
    assert answers(searched, "warranty") == ["warranty"]


def test_descriptions_are_prose_that_is_in_force(searched):
    expired = [Fact(f"old{n}", "about", "Compress, compress files.", valid_until=date(2000, 1, 1)) for n in range(9)]
    searched.add(
        facts=[*expired, Fact("zip", "kind", "compress"), Fact("gzip", "about", "Compresses one file at a time.")]
    )
    searched.search.keep_up()
    hits = searched.search.search("description", "compressing files", 1)
    assert [fact.entity for fact in searched.facts.by_ids(hits)] == ["gzip"]


def test_replies_are_found_with_their_context(searched):
    texts = [("user", "Is the soup good?"), ("assistant", "The soup is spicy."), ("assistant", "Bye.")]
    searched.add(dialogues=[Dialogue(tuple(Message(*text) for text in texts), "default")])
    searched.search.keep_up()
    hits = searched.search.search("reply", "soup", 5)
    assert searched.dialogues.exchanges(hits) == [("Is the soup good?", "The soup is spicy.")]


@pytest.mark.cluster
def test_nothing_waits_for_elasticsearch(elastic_store):
    elastic_store.add(faqs=FAQS[:2])
    elastic_store.search.keep_up()
    elastic_store.add(faqs=FAQS[2:])
    elastic_store.faqs.delete(elastic_store.faqs.all()[1].id)
    assert answers(elastic_store, "refund warranty", keep_up=False) == ["warranty"]


@pytest.mark.cluster
def test_a_lost_index_is_rebuilt_and_erased_text_leaves_it(elastic_store, opensearch, monkeypatch):
    elastic_store.add(faqs=[*FAQS, *(Faq((f"question {n}",), str(n)) for n in range(2500))])
    elastic_store.search.keep_up()
    httpx.delete(f"{opensearch.url}/tripletalk-*", trust_env=False).raise_for_status()
    assert answers(elastic_store, "2499", keep_up=False) == ["2499"]
    forbid_fallback(monkeypatch)
    assert answers(elastic_store, "2499") == ["2499"]
    elastic_store.erasure.erase("refund")
    assert "refund" not in httpx.get(f"{opensearch.url}/_search?q=faq:refund", trust_env=False).text
    assert answers(elastic_store, "refund warranty") == ["warranty"]


def test_the_database_answers_while_elasticsearch_is_down(store):
    store.search = elastic.ElasticSearch(store.database, elastic.connect(f"http://127.0.0.1:{free_port()}"))
    store.add(faqs=FAQS)
    assert answers(store, "warranty", keep_up=False) == ["warranty"]
    with pytest.raises(Unavailable, match="Elasticsearch"):
        store.search.keep_up()
