"""The shipped question adapter and selector head.

The head must learn how far to trust the adapter on wordings that the adapter never saw, so the two train on
different questions.
"""

import random
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from tripletalk.chat.asking import with_stand_in
from tripletalk.chat.cards import Option
from tripletalk.chat.selection import Listener, Selector
from tripletalk.chat.small_talk_training import training_pairs
from tripletalk.core.languages.patterns import substitute
from tripletalk.core.languages.profile import profile_of, readable
from tripletalk.core.languages.wordings import OVERVIEW, concepts_within, wordings
from tripletalk.core.names import short_name
from tripletalk.core.records import LANGUAGES, Language
from tripletalk.models.encoder import Encoder
from tripletalk.models.parts import Part
from tripletalk.models.question_encoder import Lesson, learn_questions
from tripletalk.models.selector import fit
from tripletalk.workers.questions import Drill, Drills, common_options, pairs_of
from tripletalk.workers.shipping.corpora import OLD_DOMAINS, read_dialogues
from tripletalk.workers.shipping.generators import random_topics, random_words
from tripletalk.workers.shipping.human_questions import HumanQuestion, dialogue_questions, simple_questions

_SYNTHETIC_LESSONS = 10_000
_SYNTHETIC_DRILLS = 8_000
# Per set of attributes asked for, so that the commonest do not drown the others.
_HUMAN_QUESTIONS = 260
_UNANSWERED_QUESTIONS = 1_200


def train_question_adapter(encoder: Encoder, data: Path, on_step: Callable[[float, float], None]) -> Part:
    lessons = [lesson for language in LANGUAGES for lesson in _synthetic_lessons(language, data)]
    chance = random.Random(0)
    for question in _human_questions(data, for_head=False):
        named = bool(question.unmasked) and chance.random() < 0.3
        text = question.unmasked if named else with_stand_in(question.masked, profile_of(question.language))
        if len(question.asked) == 1 or not question.asked:
            wording = _wording(question.asked[0], question.language, chance) if question.asked else ""
            # Without facts to go by, a message may well name something. Only plain ones are taught not to.
            if question.asked or question.language == "zh" or text[1:].islower():
                # There are few Chinese questions, so each counts twice.
                repeats = 2 if question.asked and question.language == "zh" else 1
                lessons += [Lesson(text, wording, _groups(question.asked), named)] * repeats
    return Part(learn_questions(encoder, lessons, on_step), {"base": encoder.name})


def train_selector(listener: Listener, data: Path, on_step: Callable[[float, float], None]) -> Part:
    selector = Selector(listener, None)
    fit(selector.head, *pairs_of(selector, selector_drills(data)), epochs=6, rate=4e-3, on_step=on_step)
    return selector.part()


def selector_drills(data: Path) -> list[Drill]:
    chance, drills = random.Random(1), []
    strangers = {language: common_options(language) for language in LANGUAGES}
    for question in _human_questions(data, for_head=True):
        if len(question.asked) > 1 or not (question.asked or question.language == "en"):
            continue
        taken = _groups(question.asked)
        others = (
            *question.others,
            *chance.sample(strangers[question.language], chance.randint(0, 3)),
            Option(OVERVIEW),
        )
        options = [option for option in others if not _groups([option]) & taken]
        options += [option for option in question.asked if chance.random() < 0.85]
        options = list(dict.fromkeys(options))
        drills.append(Drill(question.language, question.masked, tuple(options), frozenset(question.asked)))
    drills += [drill for language in LANGUAGES for drill in _synthetic_drills(language)]
    return sorted((drill for drill in drills if drill.options), key=lambda drill: drill.language)


def _is_for_head(text: str) -> bool:
    return zlib.crc32(text.encode()) % 3 == 0


def _human_questions(data: Path, for_head: bool) -> Iterator[HumanQuestion]:
    questions = [*simple_questions(data), *(q for language in LANGUAGES for q in dialogue_questions(data, language))]
    seen: Counter[tuple[Language, tuple[Option, ...]]] = Counter()
    for question in {q.masked.lower(): q for q in random.Random(0).sample(questions, len(questions))}.values():
        if _is_for_head(question.masked) == for_head:
            seen[question.language, question.asked] += 1
            if seen[question.language, question.asked] <= (
                _HUMAN_QUESTIONS if question.asked else _UNANSWERED_QUESTIONS
            ):
                yield question


def _groups(options: Sequence[Option]) -> frozenset[str]:
    return frozenset(
        f"{meaning} {option.reverse}"
        for option in options
        for meaning in concepts_within(option.attribute) or [option.attribute]
    )


def _wording(option: Option, language: Language, chance: random.Random) -> str:
    """One of the phrases that the attribute's card would hold."""
    label = readable(option.attribute)
    if option.reverse:
        return substitute(profile_of(language).text("reverse_question"), a=label)
    meant = [wordings(language)[concept] for concept in concepts_within(option.attribute)]
    borrowed = [phrase for wording in meant for phrase in (*wording.names, *wording.ask) if not _is_for_head(phrase)]
    if len(meant) == 1 and borrowed and chance.random() < 0.35:
        return chance.choice(borrowed)
    return label if chance.random() < 0.6 else substitute(profile_of(language).text("own_question"), a=label)


def _uncommon_options(language: Language) -> list[Option]:
    """Flags, names of random words, and common names with a random word before them."""
    chance, profile, words = random.Random(0), profile_of(language), random_words(language)
    samples = profile.choices("suggestions")
    options = [Option(t.label, t.kind if t.is_flag else chance.choice(samples)) for t in random_topics(language, 500)]
    options += [Option(name, "yes") for name in profile.choices("starter_flags")] * 2
    for option in chance.sample(common_options(language), 250):
        options.append(option._replace(attribute=chance.choice(words) + profile.space + option.attribute))
    return options


def _synthetic_lessons(language: Language, data: Path) -> Iterator[Lesson]:
    drills, profile = Drills(language, 0, lambda ask: not _is_for_head(ask)), profile_of(language)
    chance, words = drills.random, [word for word in random_words(language)[2500:] if len(word) > 1]
    pools = [common_options(language)] * 7 + [_uncommon_options(language)] * 2
    dialogues = read_dialogues(data / OLD_DOMAINS[language] / "train.jsonl.gz")
    names = sorted(
        {short_name(fact.entity) for dialogue in dialogues for message in dialogue for fact in message.facts}
    )
    articles = profile.choices("articles")
    for _ in range(_SYNTHETIC_LESSONS):
        option = Option(OVERVIEW) if chance.random() < 0.03 else chance.choice(chance.choice(pools))
        option = option._replace(reverse=chance.random() < 0.05 and option.attribute != OVERVIEW)
        made_up = profile.space.join(chance.sample(words, chance.choice((1, 1, 2, 2, 3))))
        code = (
            f"{''.join(chance.sample('ABCDEFGHKMPRSTVXZ', 2))}{chance.choice(('', '-', ' '))}{chance.randint(1, 9999)}"
        )
        name = chance.choice(
            (made_up, made_up, made_up.title(), chance.choice(names), chance.choice(names).lower(), code)
        )
        draw = 1 if option.reverse else chance.random()
        subject = None
        if draw < 0.3:
            subject = chance.choice(("", profile.choices("determiners")[0] + " " if profile.space else "")) + name
        elif draw < 0.5:
            subject = chance.choice(articles) + profile.space + chance.choice(profile.choices("kinds"))
        ask = substitute(drills.ask(option), w=chance.choice((name, *profile.choices("suggestions"))))
        other = (
            chance.choice(LANGUAGES)
            if chance.random() < 0.2 and len(concepts_within(option.attribute)) == 1
            else language
        )
        target = (
            option
            if other == language
            else option._replace(attribute=wordings(other)[concepts_within(option.attribute)[0]].names[0])
        )
        yield Lesson(drills.phrase([ask], subject), _wording(target, language, chance), _groups([option]), draw < 0.3)


def _synthetic_drills(language: Language) -> Iterator[Drill]:
    drills = Drills(language, 1, _is_for_head)
    chance, common, uncommon = drills.random, common_options(language), _uncommon_options(language)
    foreign = common_options("zh" if language == "en" else "en")
    for _ in range(_SYNTHETIC_DRILLS):
        pool, centre = foreign if chance.random() < 0.08 else common, chance.randrange(len(common))
        near = pool[max(0, centre - 50) : centre + 50]
        options = [
            chance.choice(chance.choice((near, near, pool, uncommon)))
            for _ in range(chance.choice((1, 2, 4, 6, 9, 14)))
        ]
        options = list({option.attribute: option for option in options}.values())
        asked, draw = chance.choice(options), chance.random()
        if draw < 0.06:
            asked = Option(OVERVIEW)
        elif draw < 0.3:
            options.remove(asked)
        elif draw < 0.42:
            options.append(asked._replace(reverse=True))
            asked = options[-1] if draw < 0.38 else asked
        drill = drills.drill(asked, [*options, Option(OVERVIEW)])
        if chance.random() < 0.15:
            # As if nobody had foreseen the attribute at all: only its own name speaks for it.
            meant = [wordings(language)[concept] for concept in concepts_within(asked.attribute)]
            drill = drill._replace(unknown=frozenset(p for wording in meant for p in (*wording.names, *wording.ask)))
        yield drill
    for message, _ in chance.sample(list(training_pairs(language)), 400):
        yield Drill(language, message, tuple({*chance.sample(common, 5), Option(OVERVIEW)}), frozenset())
