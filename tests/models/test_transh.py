from tripletalk.models.transh import attribute_embeddings


def test_attributes_with_the_same_values_lie_closer():
    triples = [(f"p{n}", name, f"city{n % 5}") for n in range(40) for name in ("born in", "died in")]
    triples += [(f"p{n}", "job", f"job{n % 3}") for n in range(40)]
    vectors = attribute_embeddings(triples, 16)
    assert vectors["born in"] @ vectors["died in"] > vectors["born in"] @ vectors["job"]
