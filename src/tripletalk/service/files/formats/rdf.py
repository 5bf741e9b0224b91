"""Turtle and N-Triples. Only the file itself is read: no address in it is ever opened."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from urllib.parse import unquote

import pyoxigraph

from tripletalk.core.errors import InvalidInput
from tripletalk.service.files.content import check_characters
from tripletalk.service.files.limits import MAX_NESTING, too_deep
from tripletalk.service.files.reading import Reading, counted
from tripletalk.service.files.spool import Spool
from tripletalk.service.files.tables.table import Row, Table

_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_SKOS = "http://www.w3.org/2004/02/skos/core#"
# The earlier a label's property, the likelier it is the name. The other labels become aliases.
_LABELS = (
    _SKOS + "prefLabel",
    "http://www.w3.org/2000/01/rdf-schema#label",
    "http://schema.org/name",
    "https://schema.org/name",
    "http://xmlns.com/foaf/0.1/name",
    "http://purl.org/dc/terms/title",
    "http://purl.org/dc/elements/1.1/title",
    _SKOS + "altLabel",
    "http://schema.org/alternateName",
    "https://schema.org/alternateName",
)
_LANGUAGE_RANK = {"": 0, "en": 1, "zh": 2}
_LIST_LINKS = (_RDF + "first", _RDF + "rest")
_BLANK = "_:"

Statement = tuple[str, str, str, bool]  # subject, predicate, object, whether the object is a literal


def read_rdf(text: str, reading: Reading) -> Table:
    graph = _Graph(text)
    return Table("", graph.rows(reading), "statement", headings=["entity", "attribute", "value"])


class _Graph:
    def __init__(self, text: str) -> None:
        self._statements: Spool[Statement] = Spool()
        self._labels: dict[str, list[tuple[int, int, str]]] = defaultdict(list)
        self._of_blank_node: dict[str, list[Statement]] = defaultdict(list)
        self._subjects: set[str] = set()
        self._predicates: set[str] = set()
        # N-Triples is a subset of Turtle. The base only lets relative names parse.
        parser = pyoxigraph.parse(text, pyoxigraph.RdfFormat.TURTLE, base_iri="file:///")
        try:
            for quad in parser:
                self._add(quad)
        except SyntaxError as error:
            raise InvalidInput(f"this is not valid RDF. {error.msg}") from error
        self._namespaces = {*parser.prefixes.values(), *map(_namespace, self._predicates)}
        self._namespaces.update(map(_namespace, self._subjects))
        self._uses_of_name = Counter(map(self._name, self._subjects - self._predicates))
        self._folded: set[str] = set()

    def _add(self, quad: pyoxigraph.Quad) -> None:
        subject, predicate, value = _identifier(quad.subject), quad.predicate.value, quad.object
        if isinstance(value, pyoxigraph.Literal):
            if not (text := check_characters(value.value).strip()):
                return
            if predicate in _LABELS:
                language = _LANGUAGE_RANK.get((value.language or "").partition("-")[0], len(_LANGUAGE_RANK))
                self._labels[subject].append((_LABELS.index(predicate), language, text))
                return
            statement = (subject, predicate, text, True)
        else:
            statement = (subject, predicate, _identifier(value), False)
        self._statements.append(statement)
        self._subjects.add(subject)
        self._predicates.add(predicate)
        if subject.startswith(_BLANK):
            self._of_blank_node[subject].append(statement)

    def rows(self, reading: Reading) -> Iterator[Row]:
        for number, statement in enumerate(self._statements, 1):
            subject = statement[0]
            if subject not in self._predicates and not self._is_nameless(subject):
                for attribute, value in self._pairs(statement, "", 0, set()):
                    yield number, [self._entity(subject), attribute, value]
        for subject, labels in self._labels.items():
            if subject not in self._predicates:
                for alias in sorted({label for *_, label in labels} - {self._name(subject)}):
                    yield 0, [self._entity(subject), "alias", alias]
        if skipped := self._of_blank_node.keys() - self._labels.keys() - self._folded:
            reading.note(f"Skipped {counted(len(skipped), 'blank node')} with no label and nothing pointing there.")

    def _pairs(self, statement: Statement, path: str, depth: int, visited: set[str]) -> Iterator[tuple[str, str]]:
        """A nameless node's statements belong to whatever points at it, under dotted attributes."""
        pending = [statement]
        while pending:
            _, predicate, value, is_literal = pending.pop()
            attribute = path if predicate in _LIST_LINKS else f"{path}.{self._name(predicate)}".removeprefix(".")
            if is_literal:
                yield attribute, value
            elif not self._is_nameless(value):
                if value != _RDF + "nil":
                    yield attribute, self._mention(value, predicate)
            elif depth == MAX_NESTING:
                raise too_deep()
            elif value not in visited:
                visited.add(value)
                self._folded.add(value)
                if predicate == _RDF + "rest":
                    pending += reversed(self._of_blank_node.get(value, ()))
                else:
                    for inner in self._of_blank_node.get(value, ()):
                        yield from self._pairs(inner, attribute, depth + 1, visited)

    def _is_nameless(self, node: str) -> bool:
        return node.startswith(_BLANK) and node not in self._labels

    def _name(self, node: str) -> str:
        return min(self._labels[node])[2] if node in self._labels else _local_name(node)

    def _entity(self, node: str) -> str:
        name = self._name(node)
        if self._uses_of_name[name] < 2 or node.startswith(_BLANK):
            return name
        return f"{name} ({_local_name(node) if node in self._labels else node})"

    def _mention(self, node: str, predicate: str) -> str:
        """A thing in the graph goes by its name. Any other address, such as a home page, is the value."""
        known = node in self._labels or predicate == _RDF + "type" or _namespace(node) in self._namespaces
        return self._entity(node) if known else node.removeprefix("mailto:").removeprefix("tel:")


def _identifier(term: object) -> str:
    if isinstance(term, pyoxigraph.NamedNode):
        return term.value
    if isinstance(term, pyoxigraph.BlankNode):
        return _BLANK + term.value
    raise InvalidInput("statements about statements (RDF-star) are not read.")


def _namespace(address: str) -> str:
    return address[: max(map(address.rfind, "#/:")) + 1]


def _local_name(address: str) -> str:
    return unquote(address.removeprefix(_namespace(address))).replace("_", " ").strip() or address
