"""What a user can say about a file, and what its source remembers for next time."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveInt

Format = Literal["csv", "excel", "json", "jsonl", "turtle", "ntriples", "text", "markdown"]
Layout = Literal["long", "wide", "faq"]

NO_KEY = "none"
EVERY_COLUMN = "*"


class ReadOptions(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    domain: str | None = Field(default=None, description="The domain of facts that name none.")
    format: Format | None = Field(default=None, description="The file's format, where its name does not tell.")
    layout: Layout | None = Field(
        default=None, description="long: entity, attribute, value. wide: a row per entity. faq: question, answer."
    )
    entity_column: str | None = Field(default=None, description="The column that names each row.")
    key_column: str | None = Field(
        default=None, description="The column that tells rows of one name apart, such as a SKU. `none` merges them."
    )
    exclude: list[str] = Field(default=[], description="Columns or attributes to keep private.")
    include: list[str] = Field(default=[], description="Columns to read that would be left out. `*` is all of them.")
    sheets: list[str] = Field(default=[], description="The sheets to read. By default, all that are visible.")
    header_row: PositiveInt | None = Field(default=None, description="The number of the row with the headings.")
    encoding: str | None = Field(default=None, description="The text encoding, such as gb18030, big5 or cp1252.")


class NamingColumns(BaseModel):
    entity: str
    key: str | None = None


class Choices(BaseModel):
    """Kept with a source, so that tonight's file is read as last night's was."""

    domain: str | None = None
    layout: Layout | None = None
    header_row: int | None = None
    sheets: list[str] = []
    naming: dict[str, NamingColumns] = {}
    included: list[str] = []
    left_out: list[str] = []
    # Names that once stood on several rows. They keep their key, even when only one row is left.
    shared_names: list[str] = []
