"""Facts, and what a write answers."""

from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from tripletalk.core.records import DEFAULT_DOMAIN, Fact
from tripletalk.service.schemas.fields import (
    AttributeName,
    Closed,
    Day,
    Domain,
    EntityName,
    Filter,
    Items,
    Search,
    SourceName,
    Value,
    example,
)
from tripletalk.store.records import Mode, StoredFact, WriteOptions, WriteResult


class NewFact(Closed):
    entity: EntityName
    attribute: AttributeName
    value: Value
    domain: Domain | None = Field(None, description="By default the request's.")
    valid_from: Day | None = None
    valid_until: Day | None = None

    @model_validator(mode="after")
    def _dates_in_order(self) -> Self:
        if self.valid_from and self.valid_until and self.valid_from > self.valid_until:
            raise ValueError("valid_from must not be after valid_until")
        return self

    def record(self, domain: str) -> Fact:
        return Fact(
            self.entity, self.attribute, self.value, self.domain or domain, 0, self.valid_from, self.valid_until
        )


def _named_parts(fact: object) -> object:
    if not isinstance(fact, list):
        return fact
    if len(fact) != 3:
        raise ValueError("a fact as a list must be [entity, attribute, value]")
    return dict(zip(("entity", "attribute", "value"), fact, strict=True))


FactOrTriple = Annotated[
    NewFact, BeforeValidator(_named_parts, json_schema_input_type=NewFact | tuple[EntityName, AttributeName, Value])
]


class Write(Closed):
    mode: Mode | None = Field(None, description="What a new value does to a pair that has one.")
    source: SourceName | None = Field(None, description="Who says so. A source corrects its own values.")
    sync: bool = Field(False, description="Also remove what the source no longer lists.")
    force: bool = Field(False, description="Let `sync` remove more than a fifth of the source.")
    dry_run: bool = Field(False, description="Only tell what would change.")

    def options(self) -> WriteOptions:
        return WriteOptions(**self.model_dump(include=set(Write.model_fields)))


class NewFacts(Write):
    model_config = example(
        facts=[{"entity": "Aurora Kettle", "attribute": "price", "value": "$49"}, ["Aurora Kettle", "cordless", "yes"]]
    )

    facts: Items[FactOrTriple]
    domain: Domain = DEFAULT_DOMAIN


class FactEdit(Closed):
    """Fields that are left out stay as they are. A date of null removes it."""

    model_config = example(value="$45")

    entity: EntityName | None = None
    attribute: AttributeName | None = None
    value: Value | None = None
    domain: Domain | None = None
    valid_from: Day | None = None
    valid_until: Day | None = None

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not self.model_fields_set:
            raise ValueError("name a field to change")
        for name in self.model_fields_set - {"valid_from", "valid_until"}:
            if getattr(self, name) is None:
                raise ValueError(f"{name} must not be null")
        return self


class EditedFact(BaseModel):
    """The edited fact has a new id."""

    fact: StoredFact
    change_id: int | None
    update_id: int | None


class FactSearch(Search):
    entity: Filter | None = None
    attribute: Filter | None = None
    domain: Filter | None = None
    source: Filter | None = None


class FactSelection(Closed):
    entity: EntityName | None = None
    attribute: AttributeName | None = None
    domain: Domain | None = None
    source: SourceName | None = None

    @model_validator(mode="after")
    def _selects_something(self) -> Self:
        if not any(self.model_dump().values()):
            raise ValueError("name an entity, an attribute, a domain or a source")
        return self


class Deleted(BaseModel):
    deleted: int
    change_id: int | None = None

    @classmethod
    def of(cls, result: WriteResult) -> Self:
        return cls(deleted=result.removed, change_id=result.change_id)
