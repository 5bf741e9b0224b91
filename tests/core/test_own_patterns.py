import pytest

from tripletalk.chat.verifier import fault_of
from tripletalk.core.errors import InvalidInput
from tripletalk.core.frames import Topic
from tripletalk.core.languages.patterns import patterns_for, use_own_patterns
from tripletalk.core.settings import load_settings
from tripletalk.workers.strategies.template import TemplateDialogues

TOG = Topic("tog", "value")
OWN = """
[[shapes]]
match = "tog|tog rating"
ask = "how warm is it | 暖和吗"
say = "{e} keeps you warm at {v} tog"
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    def load(text):
        (tmp_path / "patterns.toml").write_text(text, encoding="utf-8-sig")
        monkeypatch.setenv("TRIPLETALK_PATTERNS", str(tmp_path / "patterns.toml"))
        use_own_patterns(load_settings().patterns)

    yield load
    use_own_patterns(None)


def test_own_patterns_are_taught_and_licensed_for_their_attribute_alone(load):
    frame = "It keeps you warm at <1> tog."
    assert fault_of(frame, [TOG], "en")
    load(OWN)
    assert fault_of(frame, [TOG], "en") is None
    assert fault_of(frame, [Topic("price", "value")], "en")
    examples = TemplateDialogues("en").examples([TOG], 40)
    assert sum("keeps you warm" in example.reply for example in examples) > 10
    assert any("how warm" in example.question.lower() for example in examples)
    assert "暖和吗" in set(patterns_for(TOG, "zh").ask) - set(patterns_for(TOG, "en").ask)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("{v} tog", "many tog", r"shapes 1: .* must hold \{v\} once"),
        ("{e} keeps", "{it} keeps", r"unknown field \{it\}"),
        ("tog|tog", "(tog", "shapes 1 match: .*regular expression"),
        ("say =", "says =", "shapes 1 says"),
        ("[[shapes]]", "[[shapes]", "line 2"),
    ],
)
def test_a_mistake_stops_start_up_and_is_named(load, old, new, cause):
    with pytest.raises(InvalidInput, match=f"TRIPLETALK_PATTERNS: .*{cause}"):
        load(OWN.replace(old, new))
