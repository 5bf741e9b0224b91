"""Synthetic questions about attributes, and the selector's training pairs made from them."""

import random
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

import torch
from torch import Tensor

from tripletalk.chat.asking import asking_part
from tripletalk.chat.cards import Option
from tripletalk.chat.selection import Selector
from tripletalk.core.frames import ENTITY_SLOT, Topic
from tripletalk.core.languages.patterns import patterns_for, substitute
from tripletalk.core.languages.profile import profile_of
from tripletalk.core.languages.wordings import OVERVIEW, concepts_within, label_of, wordings
from tripletalk.core.records import Language
from tripletalk.core.values import kind_of
from tripletalk.models.selector import Pairs
from tripletalk.workers.strategies.template import TemplateDialogues


class Drill(NamedTuple):
    """A masked question, an entity's options and those asked for. The bank's `unknown` phrases are hidden."""

    language: Language
    question: str
    options: tuple[Option, ...]
    wanted: frozenset[Option]
    unknown: frozenset[str] = frozenset()


def asks_for(option: Option, language: Language) -> tuple[str, ...]:
    label = label_of(option.attribute, language)
    if option.reverse:
        finds = [find for concept in concepts_within(option.attribute) for find in wordings(language)[concept].find]
        return (
            *finds,
            *finds,
            *(substitute(ask, a=label) for ask in profile_of(language).choices("reverse_questions")),
        )
    return patterns_for(Topic(label, kind_of([option.sample])), language).ask + option.taught


def common_options(language: Language) -> list[Option]:
    """Each concept equally often, neighbours side by side. A sample is no hint here: it is drawn at random."""
    chance, samples = random.Random(0), profile_of(language).choices("suggestions")
    return [
        Option(wording.names[index % len(wording.names)], chance.choice(samples))
        for concept, wording in wordings(language).items()
        for index in range(5)
        if concept != OVERVIEW
    ]


class Drills:
    """Seeded. `usable` says which wordings may be asked."""

    def __init__(self, language: Language, seed: int, usable: Callable[[str], bool] = lambda ask: True) -> None:
        self.language, self.random, self._usable = language, random.Random(seed), usable
        self._phrasing = TemplateDialogues(language, seed)

    def phrase(self, asks: Sequence[str], name: str | None = None) -> str:
        """People pad their questions with words that change nothing."""
        profile = profile_of(self.language)
        if self.random.random() < 0.3:
            asks = [
                substitute(self.random.choice(profile.choices("paddings")), q=ask.removeprefix("的")) for ask in asks
            ]
        return asking_part(self._phrasing.phrase(asks, name), profile)

    def ask(self, option: Option) -> str:
        """As often a wording of the attribute's meaning as one that spells out its name."""
        asks = asks_for(option, self.language)
        meant = [ask for concept in concepts_within(option.attribute) for ask in wordings(self.language)[concept].ask]
        worded = [ask for ask in asks if ask in meant and self._usable(ask)]
        spelled = [ask for ask in asks if ask not in meant]
        return self.random.choice(worded if worded and self.random.random() < 0.55 else spelled)

    def drill(self, asked: Option, options: Sequence[Option]) -> Drill:
        """An option that is not asked for but has the same wording would be no fair negative, and is left out."""
        ask, meanings = self.ask(asked), set(concepts_within(asked.attribute))

        def is_fair(option: Option) -> bool:
            concepts = concepts_within(option.attribute)
            if option.reverse != asked.reverse:
                return True
            entries = [wordings(self.language)[concept] for concept in concepts]
            return meanings.isdisjoint(concepts) and not any(ask in (*entry.ask, *entry.find) for entry in entries)

        fair = tuple(option for option in dict.fromkeys(options) if option == asked or is_fair(option))
        question = self.phrase([ask], ENTITY_SLOT if self.random.random() < 0.5 and not asked.reverse else None)
        unknown = frozenset([ask] if self.random.random() < 0.7 else ())
        return Drill(self.language, question, fair, frozenset([asked]), unknown)


def pairs_of(selector: Selector, drills: Sequence[Drill]) -> tuple[Pairs, Tensor]:
    """Every (question, option) pair of the drills in order, and whether each is wanted."""
    listener, columns = selector.listener, []
    for language in dict.fromkeys(drill.language for drill in drills):
        listener.cards.of(
            [option for drill in drills if drill.language == language for option in drill.options], language
        )
    rows_by_phrase: dict[tuple[Language, str], list[int]] = {}
    for language in {drill.language for drill in drills}:
        for row, phrase in enumerate(listener.cards.bank(language).phrases):
            rows_by_phrase.setdefault((language, phrase), []).append(row)
    for language, run in groupby(drills, lambda drill: drill.language):
        waiting = list(run)
        for start in range(0, len(waiting), 256):
            block = waiting[start : start + 256]
            for drill, heard in zip(block, listener.hear([drill.question for drill in block], language), strict=True):
                hidden = {row for phrase in drill.unknown for row in rows_by_phrase.get((language, phrase), ())}
                columns.append(selector.pairs(heard, listener.cards.of(drill.options, language), language, hidden))
    wanted = torch.tensor([option in drill.wanted for drill in drills for option in drill.options])
    return Pairs(*map(torch.cat, zip(*columns, strict=True))), wanted
