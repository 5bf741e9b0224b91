"""Questions that range over several entities: the cheaper, the heaviest, those under a price, those with a flag."""

import re
from collections.abc import Sequence

from tripletalk.chat.answers import Answer
from tripletalk.chat.asking import asking_part
from tripletalk.chat.comparison import compare, extreme_of, survey
from tripletalk.chat.conditions import Conditions
from tripletalk.chat.context import Context
from tripletalk.chat.listing import Lister
from tripletalk.chat.measures import Measure, finder, measure_in
from tripletalk.chat.mentions import Mention, masked
from tripletalk.chat.rarity import join_characters
from tripletalk.chat.readings import Interpreter
from tripletalk.chat.terms import core_terms, coverage, kind_terms, terms_of
from tripletalk.core.frames import SLOT
from tripletalk.core.languages.profile import language_of, readable
from tripletalk.core.languages.wordings import concepts_named, concepts_within, wordings
from tripletalk.core.names import short_name
from tripletalk.core.quantities import quantity_of
from tripletalk.core.records import Entity, Fact
from tripletalk.core.text import has_han, words_of
from tripletalk.core.values import truth_of

_CONFIDENCE = 0.85


class Surveyor:
    def __init__(self, interpreter: Interpreter, context: Context, conditions: Conditions, lister: Lister) -> None:
        self._conditions = conditions
        self._interpreter, self._context, self._lister = interpreter, context, lister
        self._catalogue, self._profile = interpreter.catalogue, interpreter.profile

    def answer(self) -> Answer | Mention | None:
        """An answer, or the entity that "the cheaper one" stands for when something else is asked about it."""
        text = self._conditions.text
        question = asking_part(text, self._profile)
        mentions = [m for m in self._conditions.mentions if not quantity_of(text[m.start : m.end])]
        named = [mention for mention in mentions if mention.entities and mention.is_strong]
        measure = measure_in(asking_part(masked(text, named), self._profile), self._profile)
        if not finder(self._profile, "than").search(question):
            named = [mention for mention in named if mention not in self._conditions.denied]
        ranges = bool(finder(self._profile, "ranging").search(question))
        if measure is None:
            ranges = ranges or (not self._context.focus and self._names_only_a_flag(question))
            return self._flagged(question, mentions) if ranges and all(m.uses for m in named) else None
        entities = [mention.entities[0] for mention in named]
        context = self._context
        if len(entities) == 1 and finder(self._profile, "than").search(question) and context.focus != tuple(entities):
            entities = [*context.focus[:1], *entities]
        elif not entities and not measure.bounds and finder(self._profile, "among_listed").search(question):
            entities = (
                list(context.focus) if context.together else context.listed or list(dict.fromkeys(context.seen))[-2:]
            )
        if len(entities) > 1 and measure.direction:
            return self._compared(text, entities, measure, picking=not named)
        if context.focus and not named and self._is_about_belongings(question):
            return None
        if all(mention.uses for mention in named) and (
            ranges or not context.focus or measure.places > 1 or finder(self._profile, "superlative").search(question)
        ):
            return self._surveyed(text, mentions, measure)
        return None

    def _is_about_belongings(self, question: str) -> bool:
        return bool(finder(self._profile, "belonging").search(re.sub(self._profile.text("no_pronoun"), "", question)))

    def _compared(self, text: str, entities: list[Entity], measure: Measure, picking: bool) -> Answer | Mention | None:
        owned = [self._catalogue.facts_of(entity) for entity in entities]
        attribute = self._measured_attribute(
            measure, [name for name in owned[0] if all(name in facts for facts in owned)]
        )
        if attribute is None:
            return Answer((), _CONFIDENCE, "unknown") if measure.concepts else None
        facts = [fact for group in owned for fact in group[attribute]]
        if measure.places > 1:
            return Answer((survey(facts, measure, False, self._lister),), _CONFIDENCE)
        best = extreme_of(facts, measure.direction)
        pick = re.search(self._profile.text("measured_pick"), text, re.IGNORECASE)
        if picking and best and pick and terms_of(measure.rest) - self._kinds():
            return Mention(*pick.span(), 10, (best.subject,), exact=False)
        return Answer((compare(facts, measure.direction, self._lister),), _CONFIDENCE)

    def _surveyed(self, text: str, mentions: Sequence[Mention], measure: Measure) -> Answer | None:
        readable_values = [a.name for a in self._catalogue.attributes.values() if any(map(quantity_of, a.samples))]
        attribute = self._measured_attribute(measure, readable_values)
        facts = self._catalogue.knowledge.facts_with(attribute) if attribute else []
        if not (facts := self._narrowed(facts, measure.rest, mentions)):
            return None
        counting = bool(finder(self._profile, "counting").search(text))
        return Answer((survey(facts, measure, counting, self._lister),), _CONFIDENCE, pages=True)

    def _flagged(self, question: str, mentions: Sequence[Mention]) -> Answer | None:
        """ "Which ones are waterproof?" """
        flags = self._flags_in(question)
        if not flags or self._profile.finder("pronouns").search(finder(self._profile, "ranging").sub("", question)):
            return None
        question, denials = self._without_negations(question)
        truth = not denials
        facts = [fact for fact in self._catalogue.knowledge.facts_with(flags[0]) if truth_of(fact.value) is truth]
        if not truth and len(flags) > 1:
            return None
        facts = self._narrowed(facts, question, mentions)
        if not facts:
            return Answer((), _CONFIDENCE, "unknown")
        counting = bool(finder(self._profile, "counting").search(question))
        return Answer((self._lister.holders(facts, counting),), _CONFIDENCE, pages=True)

    def _without_negations(self, text: str) -> tuple[str, int]:
        """With how many there were."""
        text = re.sub(self._profile.text("open_alternatives"), " ", text)
        text, negations = self._profile.finder("negations").subn(" ", text)
        text, lacks = finder(self._profile, "lacking").subn(" ", text)
        return text, negations + lacks

    def _names_only_a_flag(self, question: str) -> bool:
        """ "What is foldable?" """
        flags = self._flags_in(question) if self._profile.finder("question_words").search(question) else []
        said = core_terms(self._without_negations(question)[0])
        return bool(flags) and said <= self._kinds() | self._catalogue.flags[flags[0]]

    def _measured_attribute(self, measure: Measure, candidates: list[str]) -> str | None:
        """The one that the question names, else what its adjective measures, else the one in its unit."""
        said = terms_of(SLOT.sub(" ", measure.rest))
        candidates = sorted(candidates, key=lambda name: language_of(name) != self._profile.language)
        named = [name for name in candidates if coverage(terms_of(short_name(readable(name))), said) > 0.99]
        meant = [
            n
            for concept in measure.concepts
            for find in (concepts_named, concepts_within)
            for n in candidates
            if concept in find(n)
        ]
        if named or meant:
            return (
                next((name for name in meant if name in named), None) or max(named, key=len, default=None) or meant[0]
            )
        if not candidates:
            return None
        scores = self._interpreter.scores(measure.rest, [self._catalogue.option(name) for name in candidates])
        best = max(scores, key=scores.__getitem__)
        if scores[best] > 0 and not measure.concepts:
            return best.attribute
        units = {bound.dimension for _, bound in measure.bounds} - {""}
        samples = {
            name: filter(None, map(quantity_of, self._catalogue.attributes[name].samples)) for name in candidates
        }
        in_unit = [name for name in candidates if any(quantity.dimension in units for quantity in samples[name])]
        return in_unit[0] if len(in_unit) == 1 else None

    def _narrowed(self, facts: list[Fact], rest: str, mentions: Sequence[Mention]) -> list[Fact]:
        """Keep the entities that the other words describe. A word that describes none leaves nothing: the cheapest
        laptop is not a kettle."""
        if not facts:
            return []
        knowledge, attribute = self._catalogue.knowledge, facts[0].attribute
        meant = [wordings(self._profile.language)[concept] for concept in concepts_within(attribute)]
        spent = self._kinds().union(
            terms_of(readable(attribute)), *(terms_of(p) for w in meant for p in (*w.names, *w.ask))
        )
        for key in ("ranging", "counting", "than"):
            rest = finder(self._profile, key).sub(" ", rest)
        mentions = [mention for mention in mentions if mention.uses or mention in self._conditions.denied]
        facts = self._conditions.narrowed(facts, mentions)
        for mention in mentions:
            for key, name in mention.uses:
                nearby = [wordings(self._profile.language)[concept] for concept in concepts_within(name)]
                spent = spent.union(
                    terms_of(key), terms_of(readable(name)), *(terms_of(p) for w in nearby for p in w.ask)
                )
            spent |= terms_of(self._conditions.text[mention.start : mention.end])
        for flag in (flag for flag in self._flags_in(rest) if flag != attribute):
            if self._without_negations(rest)[1]:
                return []
            holders = {fact.subject for fact in knowledge.facts_with(flag) if truth_of(fact.value)}
            facts, spent = [fact for fact in facts if fact.subject in holders], spent | terms_of(readable(flag))
        left = core_terms(SLOT.sub(" ", rest)) - spent
        for word in join_characters([word.text for word in words_of(rest)]):
            if left.isdisjoint(terms := terms_of(word)):
                continue
            described = [fact for fact in facts if terms <= terms_of(f"{fact.entity} {fact.domain}")]
            if described or not self._is_their_kind(word, facts):
                facts = described
        return facts

    def _is_their_kind(self, word: str, facts: list[Fact]) -> bool:
        """Names such as "Oak Table" say their kind, so a word that none has is another kind. Names such as "Mars"
        leave it unsaid, and the word is taken for it. Chinese names do not show which they are."""
        names = [short_name(fact.entity) for fact in facts[:12]]
        telling = sum(has_han(name) or bool(re.search(r" [A-Z]?[a-z]{3,}\b", name)) for name in names)
        return not names or len(word) == 1 or telling * 2 < len(names) or self._interpreter.resembles(word, names)

    def _flags_in(self, text: str) -> list[str]:
        said = terms_of(text)
        return [flag for flag, terms in self._catalogue.flags.items() if coverage(terms, said) > 0.6]

    def _kinds(self) -> frozenset[str]:
        fillers = (*self._profile.choices("shop_words"), *self._profile.choices("paddings"))
        return kind_terms().union(*map(terms_of, fillers))
