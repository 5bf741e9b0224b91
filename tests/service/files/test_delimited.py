import gzip
import io
from datetime import date

import pytest

from tripletalk.core.errors import InvalidInput, TooLarge
from tripletalk.core.records import Faq
from tripletalk.service.files import limits, read_file

CLEAN = 'Name,Price,Note\nCrème Pot,1.10,"It’s small, and red"\nMill,0072,NA\n'
FACTS = [
    ("Crème Pot", "Price", "1.10"),
    ("Crème Pot", "Note", "It’s small, and red"),
    ("Mill", "Price", "0072"),
    ("Mill", "Note", "NA"),
]
SAVED = {
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode()),
    "semicolons": "Name;Price;Note\nCrème Pot;1.10;It’s small, and red\nMill;0072;NA",
    "tabs": "Name\tPrice\tNote\nCrème Pot\t1.10\tIt’s small, and red\nMill\t0072\tNA",
    "separator hint": "sep=;\nName;Price;Note\nCrème Pot;1.10;It’s small, and red\nMill;0072;NA",
    "title": "Price list, spring\nExported:,2027-03-01\n,,\n" + CLEAN,
    "margin": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "padding": ' Name , Price , Note\nCrème\xa0Pot , 1.10, "It’s small, and red" \nMill\u200b, 0072, NA\n',
    "empty rows": CLEAN.replace("\n", "\n\n,,\n"),
    "repeated headings": CLEAN.replace("Mill", "Name,Price,Note\nMill"),
    "total and footer": CLEAN + "Total,73.10,\nPrinted on Monday\n",
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_file_reads_the_same_however_it_was_saved(triples, content):
    assert triples(content) == FACTS


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030", "utf-16"])
def test_chinese_headings_and_encodings(triples, encoding):
    content = "实体,属性,值\n故宫,门票,60元\n颐和园,开放时间,6:30至18:00\n".encode(encoding)
    assert triples(content) == [("故宫", "门票", "60元"), ("颐和园", "开放时间", "6:30至18:00")]


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        *(("gb18030", word) for word in ("水壶", "红", "张三", "蓝色 mill", "鑫源")),
        *(("cp1252", word) for word in ("Größe", "Müller", "café", "Bob’s", "£3", "20°C", "créée")),
        ("utf-8", "红"),
    ],
)
def test_one_word_beyond_ascii_in_a_long_file_is_read_right(triples, encoding, word):
    rows = "".join(f"Kettle {number},colour,red\n" for number in range(300))
    content = f"entity,attribute,value\n{rows}Mill,colour,{word}\n".encode(encoding)
    assert triples(content)[-1] == ("Mill", "colour", word)


def test_an_encoding_can_be_named_and_a_wrong_one_is_refused(triples):
    content = "名稱,價格\n水壺,49\n".encode("big5")
    assert triples(content, encoding="big5") == [("水壺", "價格", "49")]
    with pytest.raises(InvalidInput, match="--encoding"):
        triples(content, encoding="utf-8")


def test_excels_unicode_text_is_a_table(triples):
    assert triples("Name\tPrice\r\nMill\t5\r\n".encode("utf-16"), "shop.txt") == [("Mill", "Price", "5")]


@pytest.mark.parametrize("headings", ["", "Entity,Attribute,Value\n", "subject,predicate,object\n", "Shop,Key,Value\n"])
def test_long_tables_with_or_without_headings(triples, headings):
    content = headings + 'Mill,sku,M-1\nMill,note,"two\r\nlines"\n'
    assert triples(content) == [("Mill", "sku", "M-1"), ("Mill", "note", "two\nlines")]


def test_tab_separated_text_keeps_its_quotation_marks(triples):
    assert triples('Name\tNote\nMill\t"Quiet" model\n') == [("Mill", "Note", '"Quiet" model')]


def test_a_short_row_is_read_and_reported(read):
    reading = read("Name,Price,Colour\nMill,5\nPot,6,red\n")
    assert len(reading.facts) == 3
    assert reading.description.notes == ["Fewer cells than headings, so check for a shift: row 2."]


def test_a_unit_column_joins_its_value(triples):
    assert triples("name,property,value,unit\nMill,weight,2,kg\n") == [("Mill", "weight", "2 kg")]


def test_a_first_row_that_may_be_a_fact_or_headings_needs_a_layout(triples):
    content = "Mill,colour,red\nPot,finish,matt\n"
    with pytest.raises(InvalidInput, match=r"row 1 .* could be headings or a fact"):
        triples(content)
    assert triples(content, layout="long") == [("Mill", "colour", "red"), ("Pot", "finish", "matt")]
    assert triples(content, layout="wide") == [("Pot", "colour", "finish"), ("Pot", "red", "matt")]


@pytest.mark.parametrize("day", ["2027-03-15", "2027/3/15", "15.03.2027", "3/15/2027", "15 Mar 2027", "2027年3月15日"])
def test_validity_dates_in_any_clear_spelling(read, day):
    (fact,) = read(f"entity,attribute,value,Valid until\nMill,offer,10%,{day}\n").facts
    assert fact.valid_until == date(2027, 3, 15)


def test_faq_rows_with_one_answer_are_one_entry(read):
    reading = read("Topic,问题,答案\nx,Do you ship?,Yes.\nx,Can you post it?,Yes.\ny,When?,At 9.\ny,Why?,\n")
    assert reading.faqs == [Faq(("Do you ship?", "Can you post it?"), "Yes."), Faq(("When?",), "At 9.")]
    assert reading.description.notes == ["Skipped for want of an answer: row 5."]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "the file is empty"),
        ("Name,Price\n", "nothing to import"),
        ("Mill\nPot\n", "not a table"),
        ("Name,Price\nMill,5\nPot,1,299\n", "row 3 has 3 cells"),
        ('Name,Price\nMill,"5\nPot,6\n', "row 2 opens a quotation mark"),
        ('Name,Note,Price\nMill,"small,5\nPot,"big",6\n', "row 2 opens a quotation mark"),
        ("entity,attribute,note\nMill,price,5\n", "but no value"),
        ("Name,Price,Colour\nMill,5,red\nPot,1", "row 3 stops after 2 of 3 cells"),
        ("Name,Price,Colour\nMill,5,red\n,6,blue\n", "row 3 has no name"),
        ("Mill,5,red,yes\nPot,6,blue,no\n", "row 1 looks like data"),
        ("entity,attribute,value\nMill,,5\n", "row 2 has no attribute"),
        ("entity,attribute,value\nMill,note," + "x" * 20_001, "row 2: the value of “note” has 20,001 characters"),
        ("entity,attribute,value,valid_from\nMill,a,5,01/02/2027\n", "row 2: .* more than one way"),
        ("entity,attribute,value,valid_from\nMill,a,5,46000\n", "row 2: “46000” is not a date"),
        ("question,answer\nWhen?,At 9.\nWhen?,At 10.\n", "row 3 answers “When\\?” differently from row 2"),
        (gzip.compress(CLEAN.encode())[:-9], "cut short"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a text file"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_fault_is_named_with_its_row(read, content, cause):
    with pytest.raises(InvalidInput, match=f"^shop.csv: .*{cause}"):
        read(content)


def test_size_limits_hold_before_and_after_unpacking(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1_000)
    with pytest.raises(TooLarge, match="the file is over"):
        read(CLEAN * 100)
    with pytest.raises(TooLarge, match="the unpacked file is over"):
        read(gzip.compress(CLEAN.encode() * 100))


def test_a_long_file_reports_progress_and_can_be_read_twice():
    content = "entity,attribute,value\n" + "".join(f"Part {n},weight,{n}\n" for n in range(25_000))
    reports = []
    facts = read_file(io.BytesIO(content.encode()), "parts.csv", progress=reports.append).facts
    assert reports == [10_000, 20_000]
    assert [fact.value for fact in facts] == [fact.value for fact in facts] == list(map(str, range(25_000)))
