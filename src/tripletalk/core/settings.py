"""Settings, read from `TRIPLETALK_*` environment variables."""

import os
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Literal

from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    HttpUrl,
    NonNegativeInt,
    PositiveInt,
    SecretStr,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from tripletalk.core.errors import InvalidInput
from tripletalk.core.languages.shapes import read_own_shapes
from tripletalk.core.records import Language

PREFIX = "TRIPLETALK_"
SHORTEST_KEY = 16


def _usable_key(key: SecretStr) -> SecretStr:
    text = key.get_secret_value()
    if len(text) < SHORTEST_KEY or not all("!" <= character <= "~" for character in text):
        raise ValueError(f"a key needs at least {SHORTEST_KEY} ASCII characters, without spaces")
    return key


def _usable_patterns(path: Path) -> Path:
    read_own_shapes(path)
    return path


def _split(listed: object) -> object:
    return listed.lower().replace(",", " ").split() if isinstance(listed, str) else listed


Key = Annotated[SecretStr, AfterValidator(_usable_key)]
Origin = Annotated[str, StringConstraints(pattern=r"^(\*|[a-z][a-z0-9+.-]*://[^/*]+)$")]
Host = Annotated[str, StringConstraints(pattern=r"^[a-z0-9._-]+$")]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True)

    data: Annotated[Path, AfterValidator(Path.expanduser)] = Field(default_factory=lambda: user_data_path("tripletalk"))
    url: Annotated[str, AfterValidator(lambda url: str(HttpUrl(url)).rstrip("/"))] = "http://127.0.0.1:8000"
    admin_key: Key | None = None
    chat_key: Key | None = None
    public_chat: bool = False
    allowed_origins: Annotated[tuple[Origin, ...], NoDecode, BeforeValidator(_split)] = ()
    allowed_hosts: Annotated[tuple[Host, ...], NoDecode, BeforeValidator(_split)] = ()
    chats_per_minute: NonNegativeInt = 120
    max_concurrent_chats: PositiveInt = 64
    log_format: Literal["text", "json"] = "text"

    auto_update: bool = True
    base_model_en: str = "openai-community/gpt2"
    base_model_zh: str = "google-bert/bert-base-chinese"
    encoder_model: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    unknown_reply_en: str = "Sorry, I don't know that."
    unknown_reply_zh: str = "抱歉，这个我不知道。"
    device: str = Field(default="auto", pattern=r"^(auto|cpu|cuda(:\d+)?)$")
    threads: PositiveInt | None = None
    reply_cache: bool = True
    keyword_first: Literal["off", "second", "first"] = "second"
    reader: bool = False
    reply_memory: bool = False
    patterns: Annotated[Path, AfterValidator(Path.expanduser), AfterValidator(_usable_patterns)] | None = None

    database_url: SecretStr | None = None
    redis_url: SecretStr | None = None
    elasticsearch_url: SecretStr | None = None
    keep_conversations_days: PositiveInt = 30
    keep_versions: PositiveInt = 20

    @field_validator("chat_key")
    @classmethod
    def _not_the_admin_key(cls, key: SecretStr | None, others: ValidationInfo) -> SecretStr | None:
        if key and key == others.data.get("admin_key"):
            raise ValueError("it must differ from the admin key")
        return key

    def base_model(self, language: Language) -> str:
        return {"en": self.base_model_en, "zh": self.base_model_zh}[language]

    def unknown_reply(self, language: Language) -> str:
        return {"en": self.unknown_reply_en, "zh": self.unknown_reply_zh}[language]


def load_settings(data: Path | None = None) -> Settings:
    """Read the environment. A mistyped name or value raises `InvalidInput`, which never quotes a value."""
    _refuse_misspelt_names()
    try:
        return Settings(data=data) if data else Settings()
    except ValidationError as error:
        problems = (
            f"{PREFIX}{str(e['loc'][0]).upper()}: {e['msg'].removeprefix('Value error, ')}" for e in error.errors()
        )
        raise InvalidInput("; ".join(problems)) from None


def _refuse_misspelt_names() -> None:
    # Only near misses: container platforms set variables such as TRIPLETALK_SERVICE_HOST by themselves.
    known = [name.upper() for name in Settings.model_fields]
    for variable in os.environ:
        name = variable.removeprefix(PREFIX)
        if name != variable and name not in known and (close := get_close_matches(name, known, 1, cutoff=0.85)):
            raise InvalidInput(f"{variable} is not a setting. Did you mean {PREFIX}{close[0]}?")
