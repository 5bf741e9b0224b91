"""Weighing whom a question may be about against what it would then ask."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from tripletalk.chat.asking import asking_part
from tripletalk.chat.cards import Option
from tripletalk.chat.catalogue import Catalogue
from tripletalk.chat.evidence import Heard
from tripletalk.chat.mentions import Mention
from tripletalk.chat.selection import Selector
from tripletalk.core.languages.profile import Profile
from tripletalk.core.languages.wordings import OVERVIEW
from tripletalk.core.records import Entity

_MOST_NAMESAKES = 12
_SAME_KIND = 0.3
# A second attribute must be surer than a first: most questions ask for one.
_SECOND_ATTRIBUTE = 0.15


@dataclass(frozen=True)
class Reading:
    """The question taken to be about `entity` or, without one, about the value of `mention`.

    `asked` are the options that it then asks for, in the order of the facts, and `score` is the best one's.
    """

    question: str
    entity: Entity | None
    asked: tuple[Option, ...]
    score: float
    mention: Mention | None = None

    @property
    def confidence(self) -> float:
        return 1 / (1 + math.exp(-2.5 * self.score))

    @property
    def is_overview(self) -> bool:
        return self.asked == (Option(OVERVIEW),)


class Interpreter:
    """One turn's use of the selector. Each wording of the question goes through the encoder once."""

    def __init__(self, catalogue: Catalogue, selector: Selector, profile: Profile) -> None:
        self.catalogue, self.profile, self._selector = catalogue, profile, selector
        self._heard: dict[str, Heard] = {}

    def hear(self, *messages: str) -> Heard:
        """Encode masked messages together, and return the first."""
        new = [message for message in dict.fromkeys(messages) if message not in self._heard]
        questions = [asking_part(message, self.profile) for message in new]
        if new:
            self._heard.update(zip(new, self._selector.listener.hear(questions, self.profile.language), strict=True))
        return self._heard[messages[0]]

    def names_something(self, message: str) -> bool:
        return self.hear(message).names_something > 0

    def scores(self, message: str, options: Sequence[Option]) -> dict[Option, float]:
        return self._selector.scores(self.hear(message), options, self.profile.language)

    def resembles(self, word: str, names: Sequence[str]) -> bool:
        vectors = self._selector.listener.encoder.vectors([word, ", ".join(names)])
        return bool(vectors[0] @ vectors[1] > _SAME_KIND)

    def about(self, message: str, entities: Sequence[Entity], mention: Mention | None = None) -> list[Reading]:
        """One reading for each entity, and one for the mention as a value."""
        reverse = list(dict.fromkeys(self.catalogue.option(name, True) for _, name in mention.uses)) if mention else []
        readings = []
        for entity in entities[:_MOST_NAMESAKES]:
            scores = self.scores(message, [*self.catalogue.options(entity), *reverse])
            readings.append(self._reading(message, entity, {o: s for o, s in scores.items() if not o.reverse}, mention))
        if reverse:
            scores = scores if entities else self.scores(message, [*reverse, Option(OVERVIEW)])
            best = sorted(((score, option) for option, score in scores.items() if option.reverse), reverse=True)[:1]
            readings.append(self._reading(message, None, {option: score for score, option in best}, mention))
        return readings

    def _reading(
        self, message: str, entity: Entity | None, scores: dict[Option, float], mention: Mention | None
    ) -> Reading:
        best = max(scores.values(), default=-math.inf)
        asked = [option for option, score in scores.items() if score > _SECOND_ATTRIBUTE or score == best > 0]
        if len(asked) > 1 and Option(OVERVIEW) in asked:
            asked.remove(Option(OVERVIEW))
        return Reading(asking_part(message, self.profile), entity, tuple(asked), best, mention)
