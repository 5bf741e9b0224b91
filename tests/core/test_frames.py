from hypothesis import given
from hypothesis import strategies as st

from tripletalk.core.frames import SLOT, Topic, describe, fill, plain, topics_of

TOPICS = st.builds(
    Topic, st.sampled_from(["price", "has wifi", "门票", "size (cm)"]), st.sampled_from(["value", "list", "yes", "no"])
)


@given(st.lists(TOPICS, min_size=1, max_size=3))
def test_a_description_reads_back(topics):
    assert topics_of(describe(topics)) == tuple(topics)


@given(st.text(alphabet="<>E1 |a", max_size=12))
def test_outside_text_cannot_spell_a_slot(text):
    assert not SLOT.search(plain(text))


@given(st.text(max_size=20))
def test_any_value_is_filled_in_exactly(value):
    assert value.removesuffix("。") in fill(
        "<E> costs <1>, and weighs <2>.", {"<E>": "<1>", "<1>": value, "<2>": r"\1 <E>"}
    )


def test_a_value_keeps_its_own_full_stop():
    assert fill("The maker is <1>.", {"<1>": "Acme Inc."}) == "The maker is Acme Inc."
    assert fill("门票是<1>哦。", {"<1>": "免费。"}) == "门票是免费哦。"
