"""JSON, RDF and prose."""

import pytest

from tripletalk.core.errors import InvalidInput, TooLarge
from tripletalk.core.records import Fact, Faq, Message

PREFIXES = """
@prefix : <http://example.org/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""


@pytest.mark.parametrize(
    "content",
    [
        '[{"entity": "Mill", "attribute": "price", "value": 1.10}]',
        '{"entity": "Mill", "attribute": "price", "value": 1.10}',
        '{"facts": [["Mill", "price", 1.10]]}',
        '[{"name": "Mill", "price": 1.10, "colour": null}]',
        '{"name": "Mill", "price": 1.10}',
        '{"count": 1, "products": [{"name": "Mill", "price": 1.10}]}',
        '{"data": {"products": [{"name": "Mill", "price": 1.10}]}}',
        '{"Mill": {"price": 1.10}}',
        '\n{"name": "Mill", "price": 1.10}\n\n{"name": "Mill", "price": 1.10}\n',
    ],
)
@pytest.mark.parametrize("name", ["shop.json", "shop.jsonl", "-"])
def test_the_usual_shapes_of_json(triples, content, name):
    assert triples(content, name) == [("Mill", "price", "1.10")]


def test_lines_of_triples(triples):
    assert triples('["Mill", "price", 5]', "shop.jsonl") == [("Mill", "price", "5")]


@pytest.mark.parametrize("wrap", ["[{}]", "{}"])
def test_nested_objects_and_lists(triples, wrap):
    record = '{"name": "Mill", "size": {"width": 5}, "offers": [{"price": 1}, {"price": 2}], "manual": true}'
    pairs = [("size.width", "5"), ("offers.price", "1"), ("offers.price", "2"), ("manual", "true")]
    assert triples(wrap.format(record), "shop.json") == [("Mill", *pair) for pair in pairs]


def test_one_document_with_every_kind_of_knowledge(read):
    reading = read(
        """{"domain": "shop", "facts": [["Mill", "price", "5"]], "passages": ["It is red."],
            "faqs": [{"questions": ["Open?", "When?"], "answer": "At 9."}],
            "dialogues": [{"messages": [{"role": "user", "content": "Hi"}]}]}""",
        "shop.json",
    )
    assert list(reading.facts) == [Fact("Mill", "price", "5", "shop")]
    assert (reading.faqs, reading.passages) == ([Faq(("Open?", "When?"), "At 9.")], ["It is red."])
    assert reading.dialogues == [(Message("user", "Hi"),)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"name": "Mill", "price": 5}\n{"name": "Pot", "pri', "line 2, column 17 is not valid JSON"),
        ('[{"name": "Mill", "price": 5, "price": 6}]', "'price' twice"),
        ('[{"name": "Mill", "note": "\\ud800"}]', "record 1: the text holds U\\+D800"),
        ('[{"messages": [{"role": "user"}]}]', "record 1: a message needs"),
        ("5", "a single value"),
    ],
)
def test_faults_in_json(read, content, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(content, "shop.json")


@pytest.mark.parametrize("depth", [25, 100_000])
def test_deep_nesting_is_refused(read, depth):
    with pytest.raises(TooLarge, match="nested deeper"):
        read('[{"name": "Mill", "a": ' + '{"a": ' * depth + "1" + "}" * depth + "}]", "shop.json")
    with pytest.raises(TooLarge, match="nested deeper"):
        read(PREFIXES + ":mill :a " + "[ :a " * depth + "1" + " ]" * depth + " .", "shop.ttl")


def test_rdf_labels_become_names_and_aliases(triples):
    content = """
        :p1 rdfs:label "price" .
        :m1 :p1 1.10 ; a :Grinder ; :maker :acme ; :page <https://shop.example/mill> ;
            :size [ :width 5 ] ; :colours ("red" "blue") ; rdfs:label "研磨器"@zh, "Mill"@en .
        :acme rdfs:label "Acme Ltd" .
    """
    assert sorted(triples(PREFIXES + content, "shop.ttl")) == [
        ("Mill", "alias", "研磨器"),
        ("Mill", "colours", "blue"),
        ("Mill", "colours", "red"),
        ("Mill", "maker", "Acme Ltd"),
        ("Mill", "page", "https://shop.example/mill"),
        ("Mill", "price", "1.10"),
        ("Mill", "size.width", "5"),
        ("Mill", "type", "Grinder"),
    ]


def test_rdf_things_with_one_label_stay_apart(triples):
    content = ':m1 rdfs:label "Mill" ; :price 5 . :m2 rdfs:label "Mill" ; :price 6 .'
    assert triples(PREFIXES + content, "shop.ttl") == [("Mill (m1)", "price", "5"), ("Mill (m2)", "price", "6")]


def test_a_shared_blank_node_belongs_to_each_owner_and_a_loop_ends(triples):
    content = ":mill :size _:s . :pot :size _:s . _:s :width 5 ; :same _:s ."
    assert triples(PREFIXES + content, "shop.ttl") == [("mill", "size.width", "5"), ("pot", "size.width", "5")]


def test_n_triples_without_labels_or_a_file_name(triples):
    line = '<http://example.org/Caf%C3%A9_Mill> <http://example.org/price> "5" .\n'
    assert triples(line, "-") == [("Café Mill", "price", "5")]
    with pytest.raises(InvalidInput, match=r"not valid RDF.*line 2"):
        triples(line + "<http://example.org/a> oops .", "shop.nt")


def test_text_is_cut_into_lines_but_wrapped_lines_are_joined(read):
    content = "The mill is red.\r\nThe pot holds\r\ntwo litres.\r\n\r\n故宫在北京\r\n门票六十元"
    expected = ["The mill is red.", "The pot holds two litres.", "故宫在北京", "门票六十元"]
    assert read(content, "notes.txt").passages == expected


def test_markdown_gives_the_text_of_its_paragraphs(read):
    content = (
        "---\ntitle: x\n---\n# Shop\n\nThe **mill** is\n[red](https://shop.example).\n\n- It is small.\n\n```\nx\n```"
    )
    assert read(content, "notes.md").passages == ["The mill is red.", "It is small."]
