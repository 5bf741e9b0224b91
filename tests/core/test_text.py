import pytest
from hypothesis import given
from hypothesis import strategies as st

from tripletalk.core.names import name_keys, short_name, sound_key, spellings
from tripletalk.core.text import key_of, words_of


@pytest.mark.parametrize(
    ("written", "stored"),
    [("ＫＴ－９０", "kt 90"), ("CRÈME brûlée", "Creme-Brulee"), ("頤和園", "颐和园"), ("Cre\u0300me", "crème")],
)
def test_spellings_of_one_name_share_a_key(written, stored):
    assert key_of(written) == key_of(stored)


def test_a_name_is_found_without_its_qualifier_or_article():
    assert spellings("The Hobbit (film)") == {"thehobbitfilm", "thehobbit", "hobbit"}
    assert short_name("活着（余华小说）") == "活着"


def test_homophones_share_a_sound_key():
    assert sound_key("颐合园") in name_keys("颐和园")


@given(st.text(alphabet="aZé9 -_.()颐園Ｋ", max_size=20))
def test_the_words_of_a_text_spell_its_key(text):
    assert "".join(word.text for word in words_of(text)) == key_of(text)
