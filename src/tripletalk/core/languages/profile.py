"""A language's word lists and fixed replies."""

import re
import tomllib
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from tripletalk.core.records import Language
from tripletalk.core.text import has_han, words_of


def read_table(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


def alternatives(text: str) -> tuple[str, ...]:
    return tuple(part.strip() for part in text.split("|") if part.strip())


def any_of(phrases: Iterable[str]) -> re.Pattern[str]:
    """Finds any of the phrases as whole words, the longest first. Chinese has no word boundaries."""
    patterns = [
        f"(?<![a-z]){re.escape(phrase)}(?![a-z])" if re.fullmatch("[a-z ]+", phrase) else re.escape(phrase)
        for phrase in sorted(phrases, key=len, reverse=True)
    ]
    return re.compile("|".join(patterns) or "(?!)", re.IGNORECASE)


class Profile:
    def __init__(self, language: Language) -> None:
        self.language = language
        self._table = table = read_table(language)
        self.choices: Callable[[str], tuple[str, ...]] = cache(lambda key: alternatives(table[key]))
        self.space: str = table["space"]
        self.stop: str = table["stop"]
        self.replies: dict[str, str] = table["replies"]
        self.measures: dict[str, Any] = table["measures"]
        self.function_words = frozenset(self.choices("function_words"))
        self._endings = self.choices("endings")
        self._finders: dict[str, re.Pattern[str]] = {}

    def text(self, key: str) -> str:
        return str(self._table[key])

    def finder(self, key: str) -> re.Pattern[str]:
        if key not in self._finders:
            self._finders[key] = any_of(self.choices(key))
        return self._finders[key]

    def stem(self, word: str) -> str:
        for ending in self._endings:
            if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith("ss"):
                return word[: -len(ending)]
        return word

    def topic_words(self, text: str) -> list[str]:
        """The stems of the words that are not function words. In Chinese, a word is a character."""
        return [self.stem(word.text) for word in words_of(text) if word.text not in self.function_words]

    def listing(self, items: Sequence[str], last: str | None = None) -> str:
        """ "a, b and c"."""
        if len(items) < 2:
            return "".join(items)
        return self.text("comma").join(items[:-1]) + (last or self.text("last_comma")) + items[-1]

    def plural(self, name: str) -> str:
        if not self.space or not name[-1:].isalpha() or has_han(name) or name.endswith(("s", "ing", "ren")):
            return name
        head, of, rest = name.partition(" of ")
        if re.search("[^aeiou]y$", head):
            return f"{head[:-1]}ies{of}{rest}"
        return head + ("es" if head.endswith(("ch", "sh", "x")) else "s") + of + rest

    def sentence(self, text: str) -> str:
        """With capitals where sentences begin, and a full stop."""
        return self.closed(re.sub(r"(^|[.?!] )([a-z])", lambda match: match[1] + match[2].upper(), text))

    def closed(self, text: str) -> str:
        return text if text.endswith(tuple(".?!。？！")) else text + self.stop


@cache
def profile_of(language: Language) -> Profile:
    return Profile(language)


def language_of(text: str) -> Language:
    return "zh" if has_han(text) else "en"


@lru_cache(maxsize=8192)
def readable(attribute: str) -> str:
    """An attribute as people write it: `priceRange`, `Price_Range` and `price.range` are "price range"."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z]{2})|_|(?<=[a-zA-Z])\.(?=[a-zA-Z])", " ", attribute)
    words = re.sub("[<>|]", " ", spaced).split()
    shouted = attribute.isascii() and attribute.isupper() and len(attribute) > 4
    return (
        " ".join(
            word.lower() if (word.isascii() and word.istitle() and word[0].isalpha()) or shouted else word
            for word in words
        )
        or "value"
    )
