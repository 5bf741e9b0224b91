"""Tuning the selector on synthetic questions about the stored attributes."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from tripletalk.chat.cards import Option
from tripletalk.chat.selection import Selector
from tripletalk.core.languages.wordings import OVERVIEW
from tripletalk.core.records import LANGUAGES
from tripletalk.models.parts import Part
from tripletalk.models.selector import GRAPH_WIDTH, Pairs, fit
from tripletalk.models.transh import attribute_embeddings
from tripletalk.workers.material import Material, digest_of
from tripletalk.workers.questions import Drill, Drills, common_options, pairs_of

_DRILLS = 480
_HELD_OUT = 120
_MOST_OPTIONS = 16


class Tuned(NamedTuple):
    """The shares of held-out questions that get exactly the right attributes."""

    part: Part
    before: float
    after: float


def attributes_digest(material: Material) -> str:
    return digest_of(sorted((a.name, a.questions, a.labels) for a in material.catalogue.attributes.values()))


def tune_selector(material: Material, active: Selector, seed: int) -> Tuned:
    """Only the attribute's side learns: the rest was trained on real questions, which templates cannot replace."""
    drills = _drills(material, seed)
    held_out, training = drills[:_HELD_OUT], drills[_HELD_OUT:]
    for part in (held_out, training):
        part.sort(key=lambda drill: drill.language)
    candidate = Selector(active.listener, active.part())
    candidate.graph = attribute_embeddings(
        [(f.entity, f.attribute, f.value) for f in material.facts], GRAPH_WIDTH, seed
    )
    # The last graph's embeddings lay in another space.
    torch.nn.init.zeros_(candidate.head.graph_adapter.weight)
    parameters = [*candidate.head.graph_adapter.parameters(), *candidate.head.guess_graph.parameters()]
    fit(candidate.head, *pairs_of(candidate, training), epochs=3, rate=2e-3, parameters=parameters)
    before, after = (_accuracy(selector, held_out, *pairs_of(selector, held_out)) for selector in (active, candidate))
    return Tuned((candidate if after >= before else active).part(), before, max(before, after))


def _drills(material: Material, seed: int) -> list[Drill]:
    """Questions about real entities. A quarter ask for something that the entity lacks."""
    catalogue = material.catalogue
    languages = [language for language in LANGUAGES if material.topics[language]] or ["en"]
    writers = [Drills(language, seed) for language in languages]
    strangers = {language: common_options(language) for language in languages}
    drills = []
    for index in range(_DRILLS):
        writer = writers[index % len(writers)]
        chance, fact = writer.random, writer.random.choice(material.facts)
        own = catalogue.options(fact.subject)
        asked = catalogue.option(fact.attribute)
        options = [asked, *chance.sample(own, min(len(own), _MOST_OPTIONS)), Option(OVERVIEW)]
        if chance.random() < 0.25:
            asked = chance.choice(strangers[writer.language])
        drills.append(writer.drill(asked, options))
    return [drill for drill in drills if drill.options]


def _accuracy(selector: Selector, drills: Sequence[Drill], pairs: Pairs, wanted: Tensor) -> float:
    with torch.inference_mode():
        right = ((selector.head(pairs) > 0) == wanted).split([len(drill.options) for drill in drills])
    return sum(bool(answers.all()) for answers in right) / len(drills)
