import io

import pytest

from tripletalk.service.files import ReadOptions, read_file


@pytest.fixture
def read():
    def read(content, name="shop.csv", remembered=None, **options):
        data = content.encode() if isinstance(content, str) else content
        return read_file(io.BytesIO(data), name, ReadOptions(**options), remembered)

    return read


@pytest.fixture
def triples(read):
    def triples(*arguments, **options):
        return [(fact.entity, fact.attribute, fact.value) for fact in read(*arguments, **options).facts]

    return triples
