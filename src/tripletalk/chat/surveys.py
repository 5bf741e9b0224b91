"""Questions that range over several entities: the cheaper, the heaviest, those under a price, those with a flag."""

import re
from collections.abc import Sequence

from tripletalk.chat.answers import Answer
from tripletalk.chat.asking import asking_part
from tripletalk.chat.comparison import compare, extreme_of, survey
from tripletalk.chat.context import Context
from tripletalk.chat.listing import Lister
from tripletalk.chat.measures import Measure, finder, measure_in
from tripletalk.chat.mentions import Mention, asked_about, masked
from tripletalk.chat.readings import Interpreter
from tripletalk.chat.terms import core_terms, coverage, kind_terms, terms_of
from tripletalk.core.frames import SLOT
from tripletalk.core.languages.profile import language_of, readable
from tripletalk.core.languages.wordings import concepts_named, concepts_within, wordings
from tripletalk.core.names import short_name
from tripletalk.core.quantities import quantity_of
from tripletalk.core.records import Entity, Fact
from tripletalk.core.values import truth_of

_CONFIDENCE = 0.85


class Surveyor:
    def __init__(self, interpreter: Interpreter, context: Context, lister: Lister) -> None:
        self._interpreter, self._context, self._lister = interpreter, context, lister
        self._catalogue, self._profile = interpreter.catalogue, interpreter.profile

    def answer(self, text: str, mentions: Sequence[Mention]) -> Answer | Mention | None:
        """An answer, or the entity that "the cheaper one" stands for when something else is asked about it."""
        question = asking_part(text, self._profile)
        mentions = [m for m in asked_about(text, mentions, self._profile) if not quantity_of(text[m.start : m.end])]
        named = [mention for mention in mentions if mention.entities and mention.is_strong]
        measure = measure_in(asking_part(masked(text, named), self._profile), self._profile)
        ranges = bool(finder(self._profile, "ranging").search(question))
        if measure is None:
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
        if all(mention.uses for mention in named) and (
            ranges or not context.focus or finder(self._profile, "superlative").search(question)
        ):
            return self._surveyed(text, mentions, measure)
        return None

    def _compared(self, text: str, entities: list[Entity], measure: Measure, picking: bool) -> Answer | Mention | None:
        owned = [self._catalogue.facts_of(entity) for entity in entities]
        attribute = self._measured_attribute(
            measure, [name for name in owned[0] if all(name in facts for facts in owned)]
        )
        if attribute is None:
            return Answer((), _CONFIDENCE, "unknown") if measure.concepts else None
        facts = [fact for group in owned for fact in group[attribute]]
        best = extreme_of(facts, measure.direction)
        pick = re.search(self._profile.text("measured_pick"), text, re.IGNORECASE)
        if picking and best and pick and terms_of(measure.rest) - self._kinds():
            return Mention(*pick.span(), 10, (best.subject,), exact=False)
        return Answer((compare(facts, measure.direction, self._lister),), _CONFIDENCE)

    def _surveyed(self, text: str, mentions: Sequence[Mention], measure: Measure) -> Answer | None:
        readable_values = [a.name for a in self._catalogue.attributes.values() if any(map(quantity_of, a.samples))]
        attribute = self._measured_attribute(measure, readable_values)
        if attribute is None:
            return None
        facts = self._narrowed(self._catalogue.knowledge.facts_with(attribute), measure.rest, text, mentions)
        if not facts:
            return None
        counting = bool(finder(self._profile, "counting").search(text))
        return Answer((survey(facts, measure, counting, self._lister),), _CONFIDENCE, pages=True)

    def _flagged(self, question: str, mentions: Sequence[Mention]) -> Answer | None:
        """ "Which ones are waterproof?" """
        flags = self._flags_in(question)
        if not flags or self._profile.finder("pronouns").search(finder(self._profile, "ranging").sub("", question)):
            return None
        truth = not self._profile.finder("negations").search(re.sub("有没有|是不是", "", question))
        facts = [fact for fact in self._catalogue.knowledge.facts_with(flags[0]) if truth_of(fact.value) is truth]
        if not truth and len(flags) > 1:
            return None
        facts = (
            self._narrowed(facts, self._profile.finder("negations").sub(" ", question), question, [], mentions)
            if facts
            else []
        )
        if not facts:
            return Answer((), _CONFIDENCE, "unknown")
        counting = bool(finder(self._profile, "counting").search(question))
        return Answer((self._lister.holders(facts, counting),), _CONFIDENCE, pages=True)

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

    def _narrowed(
        self, facts: list[Fact], rest: str, text: str, mentions: Sequence[Mention], others: Sequence[Mention] = ()
    ) -> list[Fact]:
        """Keep the entities that the other words describe. A word that describes none leaves nothing: the cheapest
        laptop is not a kettle."""
        knowledge, attribute = self._catalogue.knowledge, facts[0].attribute if facts else ""
        meant = [wordings(self._profile.language)[concept] for concept in concepts_within(attribute)]
        spent = self._kinds().union(
            terms_of(readable(attribute)), *(terms_of(p) for w in meant for p in (*w.names, *w.ask))
        )
        for key in ("ranging", "counting", "than"):
            rest = finder(self._profile, key).sub(" ", rest)
        for mention in (m for m in (*mentions, *others) if m.uses):
            holders = {fact.subject for key, name in mention.uses for fact in knowledge.facts_with(name, key)}
            facts = [fact for fact in facts if fact.subject in holders]
            for key, name in mention.uses:
                nearby = [wordings(self._profile.language)[concept] for concept in concepts_within(name)]
                spent = spent.union(
                    terms_of(key), terms_of(readable(name)), *(terms_of(p) for w in nearby for p in w.ask)
                )
            spent |= terms_of(text[mention.start : mention.end])
        for flag in (flag for flag in self._flags_in(rest) if flag != attribute):
            if self._profile.finder("negations").search(rest):
                return []
            holders = {fact.subject for fact in knowledge.facts_with(flag) if truth_of(fact.value)}
            facts, spent = [fact for fact in facts if fact.subject in holders], spent | terms_of(readable(flag))
        left = core_terms(SLOT.sub(" ", rest)) - spent
        for term in left:
            described = [fact for fact in facts if term in terms_of(f"{fact.entity} {fact.domain}")]
            if described or not self._is_their_kind(term, rest, facts):
                facts = described
        return facts

    def _is_their_kind(self, term: str, rest: str, facts: list[Fact]) -> bool:
        """Names such as "Oak Table" say their kind, so a word that none has is another kind. Names such as "Mars"
        leave it unsaid, and the word is taken for it."""
        names = [short_name(fact.entity) for fact in facts[:12]]
        if sum(bool(re.search(r" [A-Z]?[a-z]{3,}\b", name)) for name in names) * 2 < len(names):
            return True
        words = [word for word in re.findall(r"\w+", rest) if term in terms_of(word)]
        return bool(names and words) and self._interpreter.resembles(words[0], names)

    def _flags_in(self, text: str) -> list[str]:
        said = terms_of(text)
        flags = [
            a.name for a in self._catalogue.attributes.values() if a.samples and truth_of(a.samples[0]) is not None
        ]
        return [
            flag
            for flag in flags
            if coverage(terms_of(re.sub("^(是否|能否|可否|有无)", "", readable(flag))), said) > 0.6
        ]

    def _kinds(self) -> frozenset[str]:
        return kind_terms().union(*map(terms_of, self._profile.choices("shop_words")))
