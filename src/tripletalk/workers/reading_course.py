"""Teaching the knowledge-attention reader from dialogues whose turns cite descriptions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from tripletalk.chat.descriptions import sentences_of
from tripletalk.chat.quoting import MOST_SENTENCES
from tripletalk.chat.runtime import Bases, Version
from tripletalk.chat.scenes import Scenes
from tripletalk.chat.terms import terms_of
from tripletalk.core.frames import plain
from tripletalk.core.languages.profile import language_of, profile_of
from tripletalk.core.languages.wordings import is_description
from tripletalk.core.names import short_name
from tripletalk.core.records import Language, Message
from tripletalk.models.adapters import stamp
from tripletalk.models.generator import Adapted, Generator
from tripletalk.models.knowledge_reader import Scene, sentence_weights, tune_reader
from tripletalk.models.parts import Part
from tripletalk.models.tuning import FIRST_RATE
from tripletalk.workers.material import digest_of

_FEWEST_TURNS, MOST_TURNS = 50, 1000
_LONGEST_REPLY = 40
# A reply that shares fewer terms than this with every sentence has no one source.
_SHARED_TERMS = 3


class Turn(NamedTuple):
    """A reply about a described entity. `descriptions` are by name, the subject's first, and `sentences` are its."""

    history: str
    message: str
    reply: str
    descriptions: dict[str, str]
    sentences: list[str]
    quoted: int | None


class Taught(NamedTuple):
    """The shares of held-out turns in which retrieval and the reader choose the sentence that was used."""

    part: Part
    retrieved: float
    read: float


def turns_of(
    dialogues: Sequence[Sequence[Message]], described: Mapping[str, str], language: Language
) -> Iterator[Turn]:
    """`described` has descriptions by entity, for the turns that cite none."""
    for dialogue in dialogues:
        linked: dict[str, str] = {}
        for place, reply in enumerate(dialogue):
            cited = next((fact for fact in reply.facts if is_description(fact.attribute)), None)
            entity = cited.entity if cited else reply.facts[0].entity if reply.facts else ""
            text, name = cited.value if cited else described.get(entity), short_name(entity)
            if (
                place
                and text
                and (sentences := sentences_of(text)[:MOST_SENTENCES])
                and language_of(reply.content) == language
            ):
                message = dialogue[place - 1].content.replace(name, profile_of(language).text("stand_in"))
                shared = [len(terms_of(reply.content) & terms_of(one.replace(name, ""))) for one in sentences]
                yield Turn(
                    " ".join(earlier.content for earlier in dialogue[: place - 1]),
                    message,
                    reply.content,
                    {name: text} | {other: own for other, own in linked.items() if other in message},
                    sentences,
                    shared.index(max(shared)) if cited and max(shared) >= _SHARED_TERMS else None,
                )
            if text:
                linked[name] = text


def scenes_of(turns: Sequence[Turn], scenes: Scenes, generator: Generator) -> list[Scene]:
    made = []
    for turn in turns:
        scene = scenes.scene(generator, turn.message, turn.descriptions, turn.sentences, turn.history)
        reply = [*generator.vocabulary.encode(plain(turn.reply))[:_LONGEST_REPLY], generator.vocabulary.end]
        made.append(scene._replace(exchange=scene.exchange._replace(reply=reply), quoted=turn.quoted))
    return made


def new_turns(dialogues: Sequence[Sequence[Message]], part: Part | None, language: Language) -> list[Turn]:
    """None if they are too few, or if the reader has learned them."""
    turns = [turn for turn in turns_of(dialogues, {}, language) if turn.quoted is not None][-MOST_TURNS:]
    is_learned = part and part.about.get("turns") == digest_of(turns)
    return [] if len(turns) < _FEWEST_TURNS or is_learned else turns


def teach_reader(
    turns: Sequence[Turn], active: Version, bases: Bases, language: Language, on_step: Callable[[float, float], None]
) -> Taught:
    generator = bases.generator(language)
    start = active.adapter("small-talk", language)
    scenes = scenes_of(turns, bases.scenes, generator)
    held_out, training = scenes[: len(scenes) // 8], scenes[len(scenes) // 8 :]
    tuned = tune_reader(generator, start.tensors if start else {}, training, FIRST_RATE, on_step)
    chosen = [int(weights.argmax()) for weights in sentence_weights(Adapted(generator, tuned), held_out)]
    retrieved = [int(scene.signs[: scene.sentences, 0].argmax()) for scene in held_out]
    shares = (
        sum(a == s.quoted for a, s in zip(own, held_out, strict=True)) / len(held_out) for own in (retrieved, chosen)
    )
    return Taught(Part(tuned, {**stamp(generator.name), "turns": digest_of(turns)}), *shares)
