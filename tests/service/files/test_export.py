import csv
import io
import re
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tripletalk.core.errors import TripletalkError
from tripletalk.core.records import Fact
from tripletalk.service.files import export_facts, read_file

AWKWARD = [*"=+-@'\",;|\t\r\n \xa0\x1a\ufeff\\é水1a(", "entity", "attribute", "value", "Total", "sep=;"]
texts = (st.lists(st.sampled_from(AWKWARD)).map("".join) | st.text(max_size=12)).filter(
    lambda text: text.strip() and "\0" not in text
)
facts = st.builds(
    Fact, texts, texts, texts, st.just("default") | texts, valid_until=st.none() | st.dates(date(2000, 1, 1))
)
quickly = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def exported(facts, format="csv"):
    return "".join(export_facts(facts, format))


@pytest.mark.parametrize("format", ["csv", "jsonl"])
@quickly
@given(st.lists(facts, min_size=1, max_size=4))
def test_export_then_import_gives_the_same_facts(format, facts):
    file = io.BytesIO(exported(facts, format).encode())
    assert list(read_file(file, f"facts.{format}").facts) == facts


@pytest.mark.parametrize("separator", ",;\t")
@quickly
@given(facts)
def test_no_cell_is_a_formula_whichever_separator_a_spreadsheet_expects(separator, fact):
    cells = [cell for row in csv.reader(io.StringIO(exported([fact]), newline=""), delimiter=separator) for cell in row]
    assert not [cell for cell in cells if re.match(r"\s*(=|[-+@]\w+\()", cell)]


def test_ordinary_values_are_written_plainly():
    values = ["0072", "-5", "=1+1", "+44 20 7946 0000"]
    assert exported(Fact("Mill", "a", value) for value in values).splitlines() == [
        "entity,attribute,value",
        "Mill,a,0072",
        "Mill,a,-5",
        "Mill,a,'=1+1",
        "Mill,a,'+44 20 7946 0000",
    ]


@pytest.mark.parametrize("name", ["a.csv", "a.json", "a.ttl", "a.md"])
@quickly
@given(st.lists(st.sampled_from([*AWKWARD, *"{}[]:,,,\n\n", '"name"', "Name", "SKU", "answer", "q"])).map("".join))
def test_any_text_is_read_or_refused_with_a_message(name, content):
    try:
        summary = read_file(io.BytesIO(content.encode()), name).description.summary[0]
    except TripletalkError as error:
        assert str(error).startswith(f"{name}: ")
    else:
        assert summary.startswith("Read ")
