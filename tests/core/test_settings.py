import pytest

from tripletalk.core.errors import InvalidInput
from tripletalk.core.settings import load_settings


@pytest.mark.parametrize(
    ("name", "value", "told"),
    [
        ("AUTO_UPDATE", "flase", "TRIPLETALK_AUTO_UPDATE: Input should be a valid boolean"),
        ("AUTOUPDATE", "false", "Did you mean TRIPLETALK_AUTO_UPDATE?"),
        ("DEVICE", "gpu", "TRIPLETALK_DEVICE"),
        ("URL", "localhost:8000", "TRIPLETALK_URL"),
        ("URL", "http://localhost:80000", "TRIPLETALK_URL"),
        ("ALLOWED_ORIGINS", "https://shop.example/", "TRIPLETALK_ALLOWED_ORIGINS"),
        ("ADMIN_KEY", "hunter2", "TRIPLETALK_ADMIN_KEY"),
        ("CHAT_KEY", "a key with spaces in it", "TRIPLETALK_CHAT_KEY"),
    ],
)
def test_a_mistyped_setting_is_named_and_its_value_is_not(monkeypatch, name, value, told):
    monkeypatch.setenv(f"TRIPLETALK_{name}", value)
    with pytest.raises(InvalidInput) as error:
        load_settings()
    assert told in str(error.value)
    assert value not in str(error.value)


def test_the_chat_key_must_not_be_the_admin_key(monkeypatch):
    for name in ("TRIPLETALK_ADMIN_KEY", "TRIPLETALK_CHAT_KEY"):
        monkeypatch.setenv(name, "one-key-for-both-0123")
    with pytest.raises(InvalidInput, match="TRIPLETALK_CHAT_KEY"):
        load_settings()


def test_lists_empty_values_and_a_platforms_own_variables(monkeypatch):
    monkeypatch.setenv("TRIPLETALK_ALLOWED_ORIGINS", "https://Shop.example, http://localhost:3000")
    monkeypatch.setenv("TRIPLETALK_CHAT_KEY", "")
    monkeypatch.setenv("TRIPLETALK_SERVICE_HOST", "set by the platform")
    settings = load_settings()
    assert settings.allowed_origins == ("https://shop.example", "http://localhost:3000")
    assert settings.chat_key is None
