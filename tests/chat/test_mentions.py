import pytest

from tripletalk.chat.catalogue import Catalogue
from tripletalk.chat.loose_mentions import misspelled_mentions, partial_mentions
from tripletalk.chat.mentions import find_mentions
from tripletalk.chat.spelling import Speller
from tripletalk.core.records import Fact
from tripletalk.core.settings import Settings
from tripletalk.store.store import open_store

NAMES = [
    *("KT-90", "KT-900", "KT-90 Plus", "Python 3.1", "gcc", "Isabella", "g++", "Monday", "Virginia", "Slovenia"),
    *("Lantern Field Stove", "Lantern Field Table", "Copperline Juicer", "Dune (novel)", "Dune (film)"),
    *("颐和园", "国家博物馆", "活着（余华小说）"),
]


@pytest.fixture(scope="module")
def catalogue(tmp_path_factory):
    store = open_store(Settings(data=tmp_path_factory.mktemp("store"), auto_update=False))
    store.add(facts=[*(Fact(name, "price", "$1") for name in NAMES), Fact("国家博物馆", "别名", "国博")])
    yield Catalogue(store.knowledge)
    store.close()


def names(mentions):
    return sorted(entity.name for mention in mentions for entity in mention.entities)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("price of the kt90?", ["KT-90"]),
        ("ＫＴ－９００多少钱", ["KT-900"]),
        ("is the KT 90 plus in stock", ["KT-90 Plus"]),
        ("what is g++", ["g++"]),
        ("who wrote dune", ["Dune (film)", "Dune (novel)"]),
        ("who wrote Dune (novel)?", ["Dune (novel)"]),
        ("頤和園在哪", ["颐和园"]),
        ("国博几点开门", ["国家博物馆"]),
        ("《活着》多少钱", ["活着（余华小说）"]),
        ("price of the KT-9", []),
        ("price of the KT-90B", []),
        ("price of the KT-9 0", []),
        ("price of the KT-900 Mini", []),
        ("price of the kt-900 max", []),
        ("when did Python 3.11 come out", []),
        ("when did Python 31 come out", []),
        ("what is gcc++", []),
        ("price of the Copperline Juicer 2?", []),
        ("how big is West Virginia", []),
        ("that is a bella vista", []),
    ],
)
def test_exact_names(catalogue, text, expected):
    assert names(find_mentions(text, catalogue)) == expected


def test_a_common_word_is_a_sure_name_only_when_marked(catalogue):
    assert not find_mentions("are you open on monday", catalogue)[0].is_strong
    assert find_mentions('who sings "monday"', catalogue)[0].is_strong


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("price of the coperline juicer", ["Copperline Juicer"]),
        ("price of the copperline jiucer", ["Copperline Juicer"]),
        ("颐合园在哪", ["颐和园"]),
        ("price of the KT-91", []),
        ("price of the KX-90", []),
        ("how big is slovakia", []),
        ("price of the lantern field store", []),
    ],
)
def test_typos(catalogue, text, expected):
    assert names(misspelled_mentions(text, catalogue, [])) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("how much is the juicer?", ["Copperline Juicer"]),
        ("what does the Lantern Field cost", ["Lantern Field Stove", "Lantern Field Table"]),
        ("how much is the Copperline Toaster", []),
        ("how much is the zenith juicer", []),
    ],
)
def test_parts_of_names(catalogue, text, expected):
    assert names(partial_mentions(text, catalogue)) == expected


@pytest.mark.parametrize(
    ("typed", "mended"),
    [("is it dustprof", "is it dustproof"), ("is it rustproof", "is it rustproof"), ("its wieght?", "its weight?")],
)
def test_a_typo_is_mended_but_another_word_is_not(typed, mended):
    assert Speller(["dustproof", "weight"]).mend(typed) == mended
