"""Settings, read from `TRIPLETALK_*` environment variables."""

from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field, PositiveInt, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from tripletalk.core.records import Language


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TRIPLETALK_", env_ignore_empty=True)

    data: Path = Field(default_factory=lambda: user_data_path("tripletalk"))
    url: str = "http://127.0.0.1:8000"
    admin_key: SecretStr | None = None
    chat_key: SecretStr | None = None
    public_chat: bool = False

    auto_update: bool = True
    base_model_en: str = "openai-community/gpt2"
    base_model_zh: str = "google-bert/bert-base-chinese"
    encoder_model: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    unknown_reply_en: str = "Sorry, I don't know that."
    unknown_reply_zh: str = "抱歉，这个我不知道。"
    device: str = Field("auto", pattern=r"^(auto|cpu|cuda(:\d+)?)$")
    reply_cache: bool = True

    database_url: SecretStr | None = None
    redis_url: SecretStr | None = None
    elasticsearch_url: SecretStr | None = None
    keep_conversations_days: PositiveInt = 30
    keep_versions: PositiveInt = 20

    def base_model(self, language: Language) -> str:
        return {"en": self.base_model_en, "zh": self.base_model_zh}[language]

    def unknown_reply(self, language: Language) -> str:
        return {"en": self.unknown_reply_en, "zh": self.unknown_reply_zh}[language]
