"""Questions that go through one fact to another: "Where is its maker based?"."""

import re
from collections.abc import Sequence

from tripletalk.chat.cards import Option
from tripletalk.chat.readings import Interpreter, Reading
from tripletalk.core.frames import ENTITY_SLOT
from tripletalk.core.languages.profile import Profile
from tripletalk.core.languages.wordings import concepts_named, concepts_within, wordings
from tripletalk.core.names import is_alias, spellings
from tripletalk.core.records import Fact


def second_hop(reading: Reading, interpreter: Interpreter) -> tuple[Fact, Reading | None] | None:
    """The fact that leads to another entity, and what the rest of the question asks of that one.

    The reading is None if that is not stored: the maker's phone number is not the product's.
    """
    assert reading.entity
    catalogue, profile, question = interpreter.catalogue, interpreter.profile, reading.question
    for attribute, facts in catalogue.facts_of(reading.entity).items():
        names = {catalogue.label(attribute, profile.language)}
        names.update(
            name for concept in concepts_named(attribute) for name in wordings(profile.language)[concept].names
        )
        said = sorted((name for name in names if name.lower() in question.lower()), key=len)
        if not said or len(facts) > 1 or is_alias(attribute):
            continue
        rest, count = re.subn(
            profile.text("hop").replace("{a}", re.escape(said[-1])), ENTITY_SLOT, question, count=1, flags=re.IGNORECASE
        )
        if not count or profile.finder("conjunctions").search(rest):
            continue
        targets = [name.entity for name in catalogue.knowledge.names(spellings(facts[0].value))]
        targets = [entity for entity in dict.fromkeys(targets) if entity != reading.entity]
        onward = [r for entity in targets[:9] if (r := interpreter.about(rest, entity)).asked and not r.is_overview]
        # "Who is its director?" leaves "Who is it?", which is no second question.
        if not (profile.topic_words(rest.replace(ENTITY_SLOT, "")) or profile.finder("hop_words").search(rest)):
            continue
        if len(onward) == 1:
            return facts[0], onward[0]
        if targets and not reading.is_overview and any(option.attribute != attribute for option in reading.asked):
            return facts[0], None
    return None


def own_share(reading: Reading, profile: Profile) -> Sequence[Option]:
    """What may be told of the entity itself when no hop was made. "Her husband's phone" is not her phone."""
    link = re.search(profile.text("chain"), reading.question, re.IGNORECASE)
    if not link or not (concepts := set(concepts_named(link[1]))):
        return reading.asked
    return [o for o in reading.asked if link[1] in o.attribute or concepts & set(concepts_within(o.attribute))]
