"""The kinds of field that several calls share."""

import re
from datetime import date
from typing import Annotated, Any, TypeVar

from fastapi import Path
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from tripletalk.service.http.bodies import WrittenNumber
from tripletalk.store.checks import LONGEST_ATTRIBUTE, LONGEST_DOMAIN, LONGEST_ENTITY, LONGEST_VALUE

T = TypeVar("T")

MAX_MESSAGE = 4_000
MAX_ITEMS = 50_000
MAX_ID = 2**53

_VISIBLE = re.compile(r"[^\s\u200b-\u200f\u2060\ufeff]")


class Closed(BaseModel):
    """Refuses unknown fields: a misspelt `attribute` must not delete a whole entity."""

    model_config = ConfigDict(extra="forbid")


def example(**body: Any) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [body]})


def is_blank(text: str) -> bool:
    return _VISIBLE.search(text) is None


def storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("must not contain a NUL character")
    return text


def filled(text: str) -> str:
    if is_blank(text):
        raise ValueError("must not be blank")
    return storable(text)


def _as_written(value: object) -> object:
    if isinstance(value, WrittenNumber):
        return value.text
    return str(value).lower() if isinstance(value, int) else value


def _day(value: object) -> date:
    try:
        return date.fromisoformat(value if isinstance(value, str) else "")
    except ValueError:
        raise ValueError("must be a date such as 2030-12-31") from None


_FILLED = AfterValidator(filled)

EntityName = Annotated[str, StringConstraints(max_length=LONGEST_ENTITY), _FILLED]
AttributeName = Annotated[str, StringConstraints(max_length=LONGEST_ATTRIBUTE), _FILLED]
Domain = Annotated[str, StringConstraints(max_length=LONGEST_DOMAIN), _FILLED]
SourceName = Annotated[str, StringConstraints(max_length=1_000), _FILLED]
ConversationId = Annotated[str, StringConstraints(max_length=128), _FILLED]
Question = Annotated[str, StringConstraints(max_length=MAX_MESSAGE), _FILLED]
Text = Annotated[str, StringConstraints(max_length=LONGEST_VALUE), _FILLED]
Value = Annotated[Text, BeforeValidator(_as_written, json_schema_input_type=Text | float | bool)]
Day = Annotated[date, BeforeValidator(_day)]
# A search box left empty filters nothing.
Filter = Annotated[str, StringConstraints(max_length=1_000), AfterValidator(lambda text: storable(text) or None)]

Items = Annotated[list[T], Field(min_length=1, max_length=MAX_ITEMS, fail_fast=True)]
Id = Annotated[int, Field(ge=0, le=MAX_ID, strict=True)]
PathId = Annotated[int, Path(ge=0, le=MAX_ID)]


class Paging(Closed):
    limit: int = Field(100, ge=1, le=10_000)
    cursor: Filter | None = Field(None, description="The `next` of the page before.")


class Search(Paging):
    q: Filter | None = Field(None, description="Only those that contain this text.")
