import pytest

from tripletalk.core.languages.profile import read_table, readable
from tripletalk.core.languages.wordings import concepts_within, label_of, wordings


def test_the_languages_have_the_same_entries():
    english, chinese = read_table("en"), read_table("zh")
    assert english.keys() == chinese.keys()
    assert english["replies"].keys() == chinese["replies"].keys()
    assert english["measures"].keys() == chinese["measures"].keys()
    assert list(wordings("en")) == list(wordings("zh"))


@pytest.mark.parametrize("name", ["unit_price", "unitPrice", "Unit Price", "UNIT_PRICE", "unit.price"])
def test_column_names_read_as_words(name):
    assert readable(name) == "unit price"


def test_a_longer_name_is_known_by_its_head():
    assert concepts_within("warehouse_address") == ("address",)


def test_only_a_usual_name_is_translated():
    assert label_of("weight", "zh") == "重量"
    assert label_of("重量", "en") == "weight"
    assert label_of("net weight", "zh") == "net weight"
    assert label_of("weight (kg)", "zh") == "weight (kg)"
