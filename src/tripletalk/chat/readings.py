"""What a question asks, if it is about a given entity or value."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from tripletalk.chat.asking import asking_part, is_request, is_yes_no, pieces_of
from tripletalk.chat.cards import Option
from tripletalk.chat.catalogue import Catalogue
from tripletalk.chat.evidence import Heard
from tripletalk.chat.measures import finder
from tripletalk.chat.mentions import Mention, is_asking
from tripletalk.chat.selection import Selector
from tripletalk.chat.terms import core_terms, kind_terms, terms_of
from tripletalk.core.frames import ENTITY_SLOT, SLOT
from tripletalk.core.languages.patterns import substitute
from tripletalk.core.languages.profile import Profile, readable
from tripletalk.core.languages.wordings import OVERVIEW, concepts_named
from tripletalk.core.records import Entity
from tripletalk.core.values import unit_signs

_MOST_NAMESAKES = 12
_SAME_KIND = {"en": 0.3, "zh": 0.25}
_A_KIND = 0.74
# Of two attributes that fit about as well, the one that has not been told yet is meant.
_ALREADY_TOLD = 0.7
_SUGGESTED = 0.5
_RANGING_BONUS = 0.5
# An overview that was not wanted misleads nobody.
_OVERVIEW_BONUS = 0.35


@dataclass(frozen=True)
class Reading:
    """The question taken to be about `entity` or, without one, about the value of `mention`.

    `asked` are the options that it then asks for, in the order asked, and `score` is the best one's.
    """

    question: str
    entity: Entity | None
    asked: tuple[Option, ...]
    score: float
    mention: Mention | None = None

    @property
    def confidence(self) -> float:
        return 1 / (1 + math.exp(-3 * self.score))

    @property
    def is_overview(self) -> bool:
        return self.asked == (Option(OVERVIEW),)


class Interpreter:
    """One turn's use of the selector. Messages have the entity's slot in place of its name.

    `values` are the stored values that the message spells out, with the attributes that have them.
    """

    def __init__(
        self, catalogue: Catalogue, selector: Selector, profile: Profile, values: dict[str, set[str]] | None = None
    ) -> None:
        self.catalogue, self.profile, self._selector, self._values = catalogue, profile, selector, values or {}
        self._heard: dict[str, Heard] = {}

    def hear(self, *messages: str) -> None:
        """Encode the messages' pieces in one pass, ahead of their use."""
        self._hear([piece for message in messages for piece in pieces_of(message, self.profile)[0]])

    def naming(self, message: str) -> Heard:
        """The piece that is the likeliest to hold a name."""
        return max(self._hear(pieces_of(message, self.profile)[0]), key=lambda heard: heard.names_something)

    def names_something(self, message: str) -> bool:
        return self.naming(message).names_something > 0

    def scores(self, question: str, options: Sequence[Option]) -> dict[Option, float]:
        return self._selector.scores(self._hear([question])[0], options, self.profile.language)

    def resembles(self, word: str, names: Sequence[str]) -> bool:
        vectors = self._selector.listener.encoder.vectors([word, ", ".join(names)])
        return bool(vectors[0] @ vectors[1] > _SAME_KIND[self.profile.language])

    def is_kind(self, word: str) -> bool:
        """Whether it means much the same as one of the words for a kind of thing."""
        return self._selector.listener.likeness_to_kinds(word) > _A_KIND

    def about(
        self, message: str, entity: Entity, mention: Mention | None = None, told: Collection[str] = ()
    ) -> Reading:
        """Each clause asks for one attribute, or for several that it names. `told` have been stated before."""
        options = [*self.catalogue.options(entity), *self._reverse_options(mention)]
        pieces, wider = pieces_of(message, self.profile)
        self._hear(pieces)
        asked: dict[Option, float] = {}
        for piece in pieces:
            asked |= (latest := self._asked_in(piece, options, told))
        if not asked and wider not in pieces:
            asked = self._asked_in(wider, options, told)
        # "I am looking at X, is there a discount?" wants the discount or nothing.
        opens_with_remark = (
            len(pieces) > 1 and is_request(message, self.profile) and not is_request(pieces[0], self.profile)
        )
        if len(asked) > 1 or (opens_with_remark and Option(OVERVIEW) not in latest):
            asked.pop(Option(OVERVIEW), None)
        return Reading(
            asking_part(message, self.profile), entity, tuple(asked), max(asked.values(), default=-1), mention
        )

    def about_value(self, message: str, mention: Mention, entity: Entity | None = None) -> Reading:
        """If the value is an `entity` too, its own attributes compete."""
        question = asking_part(message, self.profile)
        rivals = self.catalogue.options(entity) if entity else [Option(OVERVIEW)]
        scores = self.scores(question, [*rivals, *self._reverse_options(mention)])
        score, option = max(((score, option) for option, score in scores.items() if option.reverse), default=(-1, None))
        # The reply spells out the attribute and the value, so a question for "which ones" needs less certainty.
        score += _RANGING_BONUS * bool(finder(self.profile, "ranging").search(question))
        checks_one = is_yes_no(question, self.profile)
        return Reading(question, None, (option,) if option and score > 0 and not checks_one else (), score, mention)

    def _hear(self, questions: Sequence[str]) -> list[Heard]:
        if new := [question for question in dict.fromkeys(questions) if question not in self._heard]:
            self._heard.update(zip(new, self._selector.listener.hear(new, self.profile.language), strict=True))
        return [self._heard[question] for question in questions]

    def _reverse_options(self, mention: Mention | None) -> list[Option]:
        return list(dict.fromkeys(self.catalogue.option(name, True) for _, name in mention.uses)) if mention else []

    def _asked_in(self, piece: str, options: Sequence[Option], told: Collection[str]) -> dict[Option, float]:
        scores = {option: score for option, score in self.scores(piece, options).items() if not option.reverse}
        if max(scores.values(), default=0) <= 0:
            scores[Option(OVERVIEW)] = scores.get(Option(OVERVIEW), -1) + _OVERVIEW_BONUS
        fitting = [option for option, score in scores.items() if score > 0]
        if not fitting or fitting == [Option(OVERVIEW)]:
            suggested = self._suggested(piece, [option for option in options if not option.reverse])
            return {suggested: _SUGGESTED} if suggested else {option: scores[option] for option in fitting}
        said, names = terms_of(piece), {option: terms_of(readable(option.attribute)) for option in scores}
        named = [option for option in scores if names[option] and names[option] <= said]
        # An attribute asked for by name is meant even if it has been told, unless the name has two meanings.
        spent = {o for o in fitting if o.attribute in told and (o not in named or len(concepts_named(o.attribute)) > 1)}
        best = max(fitting, key=lambda option: scores[option] - _ALREADY_TOLD * (option in spent))
        if self._is_about_a_part(piece, best, options):
            return {}
        also = [o for o in named if best in named and scores[o] > -0.5 and names[o].isdisjoint(names[best])]
        # In "the album artist" one name qualifies the other. Only a language without spaces runs two together.
        return {option: max(scores[option], 0.01) for option in (best, *([] if self.profile.space else also))}

    def _is_about_a_part(self, piece: str, option: Option, options: Sequence[Option]) -> bool:
        """In "How heavy is its lid?" the rest asks for the weight without the lid's help, so it is the lid's weight."""
        match = re.search(self.profile.text("part"), piece, re.IGNORECASE)
        part = match and next(filter(None, match.groups()))
        if not match or not part or option.attribute == OVERVIEW:
            return False
        if is_asking(part, self.catalogue) or terms_of(part) & terms_of(option.attribute):
            return False
        without = piece[: match.start()] + ENTITY_SLOT + piece[match.end() :]
        alone = substitute(self.profile.text("own_question"), a=part)
        self._hear([without, alone])
        return self.scores(without, options).get(option, -1) > 0 > self.scores(alone, options).get(option, -1)

    def _suggested(self, piece: str, options: Sequence[Option]) -> Option | None:
        """ "Is it Thai?" and "Is it from 1999?" ask for the one attribute that has such values."""
        rest = SLOT.sub(" ", piece)
        attributes: set[str] = set()
        for value, owners in self._values.items():
            if value in rest:
                rest, attributes = rest.replace(value, " "), attributes | owners
        fitting = [option for option in options if option.attribute in attributes]
        if not fitting and (signs := unit_signs(piece)):
            rest = re.sub(r"\d", " ", rest)
            fitting = [option for option in options if unit_signs(option.sample) == signs and len(option.sample) < 16]
        words = core_terms(rest) - kind_terms()
        is_open = self.profile.finder("question_words").search(piece)
        return fitting[0] if len(fitting) == 1 and not words and not is_open else None
