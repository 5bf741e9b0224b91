import pytest
from hypothesis import given
from hypothesis import strategies as st

from tripletalk.core.quantities import comparable, quantity_of


@pytest.mark.parametrize(
    ("smaller", "larger"),
    [
        ("800 g", "1.1 kg"),
        ("$999", "$1,200.50"),
        ("9,99 €", "1.200,00 €"),
        ("20 months", "2 years"),
        ("59 min", "1 h 5 min"),
        ("3分20秒", "4分钟"),
        ("9000元", "1.2万元"),
        ("免费", "5元"),
        ("1 mile", "2 km"),
        ("-5", "3"),
        ("2018年12月3日", "2019-01-02"),
        ("March 4, 2020", "5 April 2020"),
        ("1999", "June 2001"),
        ("12 seats", "40 seats"),
    ],
)
def test_values_compare_across_units_and_spellings(smaller, larger):
    low, high = quantity_of(smaller), quantity_of(larger)
    assert comparable(low, high)
    assert low.amount < high.amount


@pytest.mark.parametrize(("a", "b"), [("$5", "5 €"), ("3 kg", "3 L"), ("$9 a month", "$90"), ("7", "7 kg")])
def test_different_dimensions_do_not_compare(a, b):
    assert not comparable(quantity_of(a), quantity_of(b))


@pytest.mark.parametrize(
    "value", ["moderate", "10-20 kg", "09:30", "555-0100", "KT-90", "1.2.3", "旺季40元，淡季20元", "03/04/2020", ""]
)
def test_what_is_not_one_amount_is_not_guessed(value):
    assert quantity_of(value) is None


@given(st.integers(0, 10**9), st.integers(0, 99))
def test_thousands_separators_change_nothing(whole, cents):
    assert quantity_of(f"${whole:,}.{cents:02}").amount == pytest.approx(whole + cents / 100)


@given(st.text(alphabet="0123456789.,-e $kg年月日/", max_size=14))
def test_any_text_is_read_or_refused(text):
    quantity = quantity_of(text)
    assert quantity is None or any(character.isdigit() for character in text)
