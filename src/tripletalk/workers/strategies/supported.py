"""Human replies as frames, cut to the clauses that their facts support."""

import itertools
import re
from collections.abc import Iterator, Sequence

from tripletalk.chat.masking import mask, question_ending
from tripletalk.chat.verifier import clauses_of, is_licensed, verified
from tripletalk.core.frames import ENTITY_SLOT, SLOT, VALUE_SLOTS, Topic, describe
from tripletalk.core.languages.patterns import substitute
from tripletalk.core.languages.profile import Profile, language_of, profile_of
from tripletalk.core.languages.wordings import is_description, label_of
from tripletalk.core.names import short_name
from tripletalk.core.records import Fact, Language, Message
from tripletalk.core.updates import Example
from tripletalk.core.values import kind_of

_MOST_ATTRIBUTES = 5


def dialogue_examples(dialogue: Sequence[Message], strategy: str) -> Iterator[Example]:
    for question, reply in itertools.pairwise(dialogue):
        if example := supported_example(question.content, reply.content, reply.facts, strategy):
            yield example


def supported_example(question: str, reply: str, facts: Sequence[Fact], strategy: str) -> Example | None:
    """The most facts that the reply's clauses state in a way that the verifier accepts, and those clauses alone."""
    language = language_of(reply)
    values: dict[str, list[str]] = {}
    for fact in facts:
        if fact.subject == facts[0].subject and not is_description(fact.attribute):
            values.setdefault(label_of(fact.attribute, language), []).append(fact.value)
    labels = list(values)[:_MOST_ATTRIBUTES]
    for count in range(min(len(labels), len(VALUE_SLOTS)), 0, -1):
        for chosen in itertools.combinations(labels, count):
            topics = [Topic(label, kind_of(values[label])) for label in chosen]
            slots = {s: values[t.label] for s, t in zip(VALUE_SLOTS, topics, strict=False) if not t.is_flag}
            slots[ENTITY_SLOT] = [facts[0].entity, short_name(facts[0].entity)]
            asked, cut = question_ending(mask(question, slots)), _cut(mask(reply, slots), topics, language)
            if frame := cut and verified(cut, topics, language, asked):
                return Example(language, strategy, describe(topics), asked, frame)
    return None


def _cut(masked: str, topics: Sequence[Topic], language: Language) -> str:
    """Drop each clause with a word that the verifier would refuse. "This hotel" claims a kind, so it becomes "it"."""
    profile = profile_of(language)
    text = re.sub(r"(<\d>)(?:(?:\W|and|和|还有)*\1)+", r"\1", re.sub('[《》【】"“”]', "", masked)).replace("’", "'")
    text = re.sub(profile.text("personal"), "", text, flags=re.IGNORECASE)
    by_kind = re.compile(substitute(profile.text("by_kind"), kinds="|".join(profile.choices("kinds"))), re.IGNORECASE)
    kept = ""
    for sentence in re.findall(r"[^.!?。！？]+[.!?。！？]*", text):
        for clause in clauses_of(sentence, profile):
            forms = (clause, by_kind.sub(lambda match: _stand_in(match, profile), clause))
            if not clause.rstrip().endswith(("?", "？")):
                kept += next((form for form in forms if is_licensed(form, topics, language)), "")
    return _tidy(kept, profile)


def _stand_in(match: re.Match[str], profile: Profile) -> str:
    """A pronoun suits only a clause's subject: not "the address of it", nor "it's address"."""
    before, after = match.string[: match.start()], match.string[match.end() :]
    is_subject = not profile.finder("conjunctions").sub("", before).strip() and not after.startswith("'")
    if before.rstrip().endswith(ENTITY_SLOT) or after.lstrip().startswith(ENTITY_SLOT):
        return ""
    return profile.text("pronoun") if is_subject else ENTITY_SLOT


def _tidy(text: str, profile: Profile) -> str:
    """Mend the edges that cutting left. Nothing is left of what is then no sentence."""
    text = re.sub(r"\s+([,.;!])|\.(\.)", r"\1\2", " ".join(text.split())).strip(" ,;，；、")
    text = profile.sentence(re.sub(profile.text("dangling"), "", text, flags=re.IGNORECASE).lstrip(" ,，"))
    is_whole = re.search(r"\w", SLOT.sub("", text)) and not re.search(profile.text("fragment"), text, re.IGNORECASE)
    return text if is_whole else ""
