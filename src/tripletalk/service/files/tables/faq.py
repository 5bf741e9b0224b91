"""Tables of questions and answers."""

import re

from tripletalk.core.errors import InvalidInput
from tripletalk.core.records import Faq
from tripletalk.service.files.reading import Reading, TableDescription
from tripletalk.service.files.tables.headings import is_faq, question_columns, roles_of
from tripletalk.service.files.tables.table import SEVERAL, Table
from tripletalk.store.checks import LONGEST_VALUE

# Several wordings in one cell: a JSON list, or whole questions on lines of their own.
_BETWEEN_QUESTIONS = re.compile(rf"{SEVERAL}|(?<=[?？])\s*\n")


def read_faq(table: Table, reading: Reading) -> TableDescription:
    """Rows with one answer are wordings of one entry."""
    question_places, answer_at = _places(table.headings or [])
    wordings: dict[str, list[str]] = {}
    answered: dict[str, tuple[str, int]] = {}
    skipped: list[int] = []
    count = 0
    for number, cells in table.rows:
        answer = cells[answer_at].replace(SEVERAL, "\n")
        parts = (part for column in question_places for part in _BETWEEN_QUESTIONS.split(cells[column]))
        questions = [" ".join(part.split()) for part in parts if part.strip()]
        if not answer:
            skipped.append(number)
            continue
        if not questions:
            raise table.fault(number, "has an answer but no question.")
        if max(map(len, (answer, *questions))) > LONGEST_VALUE:
            raise table.fault(number, f"has a cell over the limit of {LONGEST_VALUE:,} characters.")
        count += 1
        for question in questions:
            earlier_answer, earlier_number = answered.setdefault(question, (answer, number))
            if earlier_answer != answer:
                raise table.fault(number, f"answers “{question}” differently from {table.unit} {earlier_number}.")
        wordings.setdefault(answer, []).extend(questions)
    reading.faqs += [Faq(tuple(dict.fromkeys(questions)), answer) for answer, questions in wordings.items()]
    if skipped:
        reading.note(f"Skipped for want of an answer: {table.place(*skipped)}.")
    return TableDescription(name=table.name, layout="faq", rows=count)


def _places(headings: list[str]) -> tuple[list[int], int]:
    if is_faq(headings):
        return question_columns(headings), roles_of(headings)["answer"]
    headed = [column for column, heading in enumerate(headings) if heading]
    if len(headed) < 2:
        raise InvalidInput("an FAQ table needs two columns: question and answer.")
    return headed[:1], headed[1]
