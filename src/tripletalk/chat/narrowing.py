"""Keeping the entities that a question's other words describe: their values, their flags and their kind."""

import re
from collections.abc import Iterable, Sequence

from tripletalk.chat.catalogue import flag_name
from tripletalk.chat.conditions import Conditions
from tripletalk.chat.measures import finder
from tripletalk.chat.mentions import Mention
from tripletalk.chat.rarity import join_characters
from tripletalk.chat.readings import Interpreter
from tripletalk.chat.terms import core_terms, coverage, kind_terms, terms_of
from tripletalk.core.frames import SLOT
from tripletalk.core.languages.profile import readable
from tripletalk.core.languages.wordings import concepts_within, wordings
from tripletalk.core.names import short_name
from tripletalk.core.records import Fact
from tripletalk.core.text import has_han, words_of
from tripletalk.core.values import truth_of


class Narrower:
    def __init__(self, interpreter: Interpreter, conditions: Conditions) -> None:
        self._interpreter, self._conditions = interpreter, conditions
        self._catalogue, self._profile = interpreter.catalogue, interpreter.profile

    def flags_named(self, text: str) -> dict[str, frozenset[str]]:
        """With their terms."""
        said = terms_of(text)
        return {flag: terms for flag, terms in self._catalogue.flags.items() if coverage(terms, said) > 0.6}

    def flags_in(self, text: str) -> dict[str, bool] | None:
        """Each flag that the text names, and whether it wants a yes. None if a negation or an "or" is left over."""
        flags = self.flags_named(text)
        wanted = dict.fromkeys(flags, True)
        for negation in self._unquoted(
            text, flags, self._profile.finder("negations"), finder(self._profile, "lacking")
        ):
            words = [word for word in words_of(text[negation.end() :]) if terms_of(word.text)][:2]
            words += [word for word in words_of(text[: negation.start()]) if terms_of(word.text)][-1:]
            denied = next((f for word in words for f, terms in flags.items() if terms_of(word.text) & terms), None)
            if denied is None:
                return None
            wanted[denied] = False
        return None if len(wanted) > 1 and self._unquoted(text, flags, finder(self._profile, "either")) else wanted

    def names_only_flags(self, text: str) -> bool:
        flags = self.flags_in(text) or {}
        return bool(flags) and not self._words_left(text, flags)

    def narrowed(self, facts: list[Fact], rest: str, mentions: Sequence[Mention], used: Iterable[str]) -> list[Fact]:
        """`used` are the attributes that words of `rest` stand for. A word that describes no entity leaves nothing:
        the cheapest laptop is not a kettle."""
        mentions = [mention for mention in mentions if mention.uses or mention in self._conditions.denied]
        if not facts or (flags := self.flags_in(rest)) is None:
            return []
        facts = self._conditions.narrowed(facts, mentions)
        for flag, truth in flags.items():
            holders = {f.subject for f in self._conditions.facts_with(flag) if truth_of(f.value) is truth}
            facts = [fact for fact in facts if fact.subject in holders]
        values = [self._conditions.text[mention.start : mention.end] for mention in mentions]
        attributes = [*used, *flags, *(name for mention in mentions for _, name in mention.uses)]
        for word in self._words_left(rest, attributes, values):
            described = [fact for fact in facts if terms_of(word) <= terms_of(f"{fact.entity} {fact.domain}")]
            if described or not self._is_their_kind(word, facts):
                facts = described
        return facts

    def _unquoted(self, text: str, flags: Iterable[str], *finders: re.Pattern[str]) -> list[re.Match[str]]:
        """What they find outside the flags' names and outside values such as "non-stick"."""
        profile, conditions = self._profile, self._conditions
        values = [conditions.text[mention.start : mention.end] for mention in conditions.mentions]
        harmless = "|".join([profile.measures["no_denial"], *map(re.escape, (*map(flag_name, flags), *values))])
        spans = [match.span() for match in re.finditer(harmless, text, re.IGNORECASE)]
        found = (match for pattern in finders for match in pattern.finditer(text))
        return [match for match in found if not any(start <= match.start() < end for start, end in spans)]

    def _words_left(self, text: str, attributes: Iterable[str], values: Iterable[str] = ()) -> list[str]:
        """Those that neither ask, nor stand for one of the attributes or values."""
        profile, known = self._profile, wordings(self._profile.language)
        phrases = [*values, *profile.choices("shop_words"), *profile.choices("paddings")]
        for attribute in attributes:
            meant = [known[concept] for concept in concepts_within(attribute)]
            phrases += [readable(attribute), *(phrase for one in meant for phrase in (*one.names, *one.ask))]
        for key in ("ranging", "counting", "than", "lacking", "either", "among_listed"):
            text = finder(profile, key).sub(" ", text)
        text = profile.finder("negations").sub(" ", SLOT.sub(" ", text))
        left = core_terms(text) - kind_terms().union(*map(terms_of, phrases))
        return [word for word in join_characters([w.text for w in words_of(text)]) if terms_of(word) & left]

    def _is_their_kind(self, word: str, facts: list[Fact]) -> bool:
        """Names such as "Oak Table" say their kind, so a word that none has is another kind. Names such as "Mars"
        leave it unsaid, and the word is taken for it. Chinese names do not show which they are."""
        names = [short_name(fact.entity) for fact in facts[:12]]
        telling = sum(has_han(name) or bool(re.search(r" [A-Z]?[a-z]{3,}\b", name)) for name in names)
        return not names or len(word) == 1 or telling * 2 < len(names) or self._interpreter.resembles(word, names)
