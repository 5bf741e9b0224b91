"""`serve` stops with one plain message when it cannot start."""

import pytest


def failure(bot):
    bot.launch()
    assert bot.process.wait(120) == 1
    assert "Traceback" not in bot.log()
    return bot.log()


@pytest.mark.parametrize(
    ("settings", "told"),
    [({"auto_update": "flase"}, "TRIPLETALK_AUTO_UPDATE"), ({"encoder_model": "./no/such/folder"}, "no/such/folder")],
    ids=["setting", "model"],
)
def test_a_wrong_setting(server, settings, told):
    assert told in failure(server(**settings))


def test_a_file_that_cannot_be_read(server, tmp_path):
    (tmp_path / "shop.json").write_text('[{"name": ')
    assert "shop.json" in failure(server("shop.json"))
