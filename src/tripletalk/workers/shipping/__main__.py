"""Train shipped parts and write them into the package."""

import argparse
from collections.abc import Callable
from pathlib import Path

from tripletalk.chat import selection
from tripletalk.chat.scenes import Scenes
from tripletalk.core.records import Language
from tripletalk.core.settings import Settings
from tripletalk.models import matcher, question_encoder
from tripletalk.models.adapters import Purpose, adapter_name
from tripletalk.models.encoder import Encoder
from tripletalk.models.generator import Generator
from tripletalk.models.hardware import choose_hardware, limit_threads
from tripletalk.models.parts import Part, pack, shipped_part, shipped_path
from tripletalk.workers.shipping.generators import train_knowledge, train_small_talk
from tripletalk.workers.shipping.matching import train_matcher
from tripletalk.workers.shipping.reading import train_reader
from tripletalk.workers.shipping.understanding import train_question_adapter, train_selector

_KINDS: tuple[tuple[Purpose, Language], ...] = (
    ("knowledge", "en"),
    ("knowledge", "zh"),
    ("small-talk", "en"),
    ("small-talk", "zh"),
    ("reader", "zh"),
)
_ADAPTERS = {adapter_name(*kind): kind for kind in _KINDS}


def _reporter(name: str) -> Callable[[float, float], None]:
    losses: list[float] = []

    def report(done: float, loss: float) -> None:
        losses.append(loss)
        if len(losses) == 50 or done == 1:
            print(f"{name}: {done:.0%}, loss {sum(losses) / len(losses):.3f}", flush=True)
            losses.clear()

    return report


def _train(name: str, data: Path, settings: Settings) -> Part:
    hardware, report = choose_hardware(settings.device), _reporter(name)
    if name == question_encoder.PART:
        return train_question_adapter(Encoder(settings.encoder_model, hardware), data, report)
    questions = shipped_part(question_encoder.PART)
    listener = selection.Listener(Encoder(settings.encoder_model, hardware), questions.tensors)
    if name == selection.PART:
        return train_selector(listener, data, report)
    if name == matcher.PART:
        return train_matcher(listener, data, report)
    purpose, language = _ADAPTERS[name]
    generator = Generator(settings.base_model(language), hardware)
    if purpose == "small-talk":
        return train_small_talk(generator, language, data, report)
    if purpose == "reader":
        return train_reader(generator, Scenes(listener.encoder), language, data, report)
    return train_knowledge(
        generator, selection.Selector(listener, shipped_part(selection.PART)), language, data, report
    )


def main() -> None:
    parts = [question_encoder.PART, selection.PART, matcher.PART, *_ADAPTERS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets that the model card lists")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; by default all")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    limit_threads(Settings().threads)
    for name in arguments.parts or parts:
        shipped_path(name).write_bytes(pack(_train(name, arguments.data, Settings())))


if __name__ == "__main__":
    main()
