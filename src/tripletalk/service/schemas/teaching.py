"""What the bot is given besides facts: FAQs, text to learn from, wordings and tests."""

from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, Field, StringConstraints

from tripletalk.core.records import DEFAULT_DOMAIN, Attribute, Faq, GateTest, Language, Message, Role
from tripletalk.service.schemas.facts import FactOrTriple, Write
from tripletalk.service.schemas.fields import (
    AttributeName,
    Closed,
    Domain,
    EntityName,
    Items,
    Question,
    Text,
    example,
    is_blank,
    storable,
)
from tripletalk.store.checks import LONGEST_VALUE
from tripletalk.store.records import Dialogue, Wording


class NewFaq(Closed):
    model_config = example(questions=["Do you ship abroad?"], answer="We ship within the EU.")

    questions: Items[Question]
    answer: Text

    def record(self) -> Faq:
        return Faq(tuple(self.questions), self.answer)


class NewFaqs(Write):
    model_config = example(faqs=[{"questions": ["Do you ship abroad?"], "answer": "We ship within the EU."}])

    faqs: Items[NewFaq]


def _without_blanks(passages: list[str]) -> list[str]:
    if kept := [passage for passage in passages if not is_blank(passage)]:
        return kept
    raise ValueError("must not all be blank")


Line = Annotated[str, StringConstraints(max_length=LONGEST_VALUE), AfterValidator(storable)]


class NewPassages(Write):
    model_config = example(passages=["The Aurora Kettle is cordless and costs $49."])

    passages: Annotated[Items[Line], AfterValidator(_without_blanks)] = Field(description="Blank ones are skipped.")
    domain: Domain = DEFAULT_DOMAIN


class NewMessage(BaseModel):
    role: Role
    content: Text
    facts: list[FactOrTriple] = Field([], description="The facts that this message draws on.")


class NewDialogue(BaseModel):
    messages: Items[NewMessage]

    def record(self, domain: str) -> Dialogue:
        messages = (Message(m.role, m.content, tuple(f.record(domain) for f in m.facts)) for m in self.messages)
        return Dialogue(tuple(messages), domain)


class NewDialogues(Write):
    model_config = example(
        dialogues=[
            {
                "messages": [
                    {"role": "user", "content": "How much is the Aurora Kettle?"},
                    {"role": "assistant", "content": "It is $49.", "facts": [["Aurora Kettle", "price", "$49"]]},
                ]
            }
        ]
    )

    dialogues: Items[NewDialogue]
    domain: Domain = DEFAULT_DOMAIN


class NewWording(Closed):
    """A field that is left out stays as it is."""

    model_config = example(questions=["How loud is it?"], labels={"en": "noise level", "zh": "噪音"})

    questions: Annotated[list[Question], Field(max_length=200)] | None = None
    labels: dict[Language, AttributeName] | None = None

    def applied_to(self, known: Wording) -> Wording:
        questions = known.questions if self.questions is None else tuple(self.questions)
        return Wording(known.name, questions, known.labels if self.labels is None else self.labels)


class AttributeAnswer(BaseModel):
    name: str
    samples: list[str] = Field(description="A few of its values.")
    questions: list[str]
    labels: dict[Language, str]

    @classmethod
    def of(cls, known: Attribute | Wording) -> Self:
        samples = list(known.samples) if isinstance(known, Attribute) else []
        return cls(name=known.name, samples=samples, questions=list(known.questions), labels=dict(known.labels))


class Pair(Closed):
    entity: EntityName
    attribute: AttributeName


class NewGateTest(Closed):
    """A new version is rejected if it stops answering `question` from exactly the `expected` pairs."""

    model_config = example(
        question="How much is the Aurora Kettle?", expected=[{"entity": "Aurora Kettle", "attribute": "price"}]
    )

    question: Question
    expected: list[Pair] = Field(max_length=100)

    def record(self) -> GateTest:
        return GateTest(self.question, tuple((pair.entity, pair.attribute) for pair in self.expected))
