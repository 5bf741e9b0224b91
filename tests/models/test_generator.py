import random
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from transformers import AutoModelForCausalLM

from tripletalk.core.errors import Unavailable
from tripletalk.models.adapters import fits, stamp
from tripletalk.models.decoding import Job, decode
from tripletalk.models.generator import Generator
from tripletalk.models.hardware import Hardware
from tripletalk.models.hub import model_folder
from tripletalk.models.parts import Part, pack, unpack
from tripletalk.models.speaker import Speaker
from tripletalk.models.training import Diverged
from tripletalk.models.tuning import best_blend, tune

CPU = Hardware(torch.device("cpu"), torch.float32)
PAIRS = [("a <1>", "<E> is <1>."), ("b: no", "Not b.")]


@pytest.fixture(scope="module")
def generator(tiny_base):
    return Generator(tiny_base, CPU)


def test_packed_losses_match_the_plain_model(tiny_base, generator):
    exchanges = [generator.exchange(prompt, reply) for prompt, reply in [("one", "first"), ("number two", "2")]]
    adapter = {**generator.new_adapter(), "slots.out": torch.zeros(4, 32)}
    plain, expected = AutoModelForCausalLM.from_pretrained(tiny_base), []
    for prompt, reply in exchanges:
        logits = plain(torch.tensor([prompt + reply[:-1]])).logits[0, len(prompt) - 1 :]
        expected.append(logits.argmax(1))
    ids = torch.tensor(exchanges[1][0] + exchanges[1][1][:-1])
    places = torch.arange(len(ids))
    ours = generator.logits(adapter, ids, places, places[:, None] >= places, places[len(exchanges[1][0]) - 1 :])
    assert ours[:, :-4].argmax(1).tolist() == expected[1].tolist()
    alone = torch.cat([generator.token_losses(adapter, [exchange]) for exchange in exchanges])
    assert torch.allclose(generator.token_losses(adapter, exchanges), alone, atol=1e-4)


def test_drafts_and_batches_never_change_a_reply(generator):
    chance, adapter = random.Random(0), generator.new_adapter()
    alone = [Job(generator.vocabulary.prompt("x" * (n + 1) + str(n)), voice=n) for n in range(6)]
    for job in alone:
        decode(generator, adapter, [job], longest=12)
    for _ in range(5):
        drafted = [
            Job(
                job.prompt,
                job.voice,
                [[token if chance.random() < 0.7 else chance.randrange(1, 200) for token in job.reply]],
            )
            for job in alone
        ]
        decode(generator, adapter, drafted, longest=12)
        assert [job.reply for job in drafted] == [job.reply for job in alone]
    assert any(len(job.reply) > 5 for job in alone)


def test_adapters_learn_and_serve_side_by_side(tiny_base, generator):
    trainer = Generator(tiny_base, CPU, trainable=True)
    courses = [PAIRS, [(PAIRS[0][0], PAIRS[1][1]), (PAIRS[1][0], PAIRS[0][1])]]
    adapters = [tune(trainer, trainer.new_adapter(), course * 1200, 2e-2) for course in courses]
    speakers = [Speaker(generator, unpack(pack(Part(adapter, {}))).tensors) for adapter in adapters]
    calls = [(speaker, *pair) for speaker, course in zip(speakers, courses, strict=True) for pair in course] * 6
    with ThreadPoolExecutor(6) as pool:
        said = list(pool.map(lambda call: call[0].say(call[1]), calls))
    assert said == [reply for _, _, reply in calls]


def test_a_loss_that_is_not_a_number_stops_training(tiny_base):
    trainer = Generator(tiny_base, CPU, trainable=True)
    broken = {**trainer.new_adapter(), "slots.out": torch.full((4, 32), torch.nan)}
    with pytest.raises(Diverged, match="nan"):
        tune(trainer, broken, PAIRS, 1e-3)


def test_text_cannot_end_a_turn(generator):
    assert generator.vocabulary.end not in generator.vocabulary.encode("a <|endoftext|> b")


def test_an_adapter_fits_only_its_own_base():
    part = unpack(pack(Part({"0.up": torch.zeros(2)}, stamp("gpt2"))))
    assert fits(part, "gpt2")
    assert not fits(part, "DialoGPT")
    assert not fits(Part({}, {**stamp("gpt2"), "format": 0}), "gpt2")


def test_a_missing_model_says_what_to_do():
    with pytest.raises(Unavailable, match="TRIPLETALK_BASE_MODEL_EN"):
        model_folder("/no/such/folder")


def test_training_that_only_did_harm_is_mostly_undone(tiny_base):
    trainer = Generator(tiny_base, CPU, trainable=True)
    start = tune(trainer, trainer.new_adapter(), PAIRS * 600, 2e-2)
    harmed = {name: tensor * (0.0 if name.endswith("up") else 1.0) for name, tensor in start.items()}
    assert torch.allclose(best_blend(trainer, start, harmed, PAIRS)["0.up"], start["0.up"] * 0.9)
    assert torch.equal(best_blend(trainer, harmed, start, PAIRS)["0.up"], start["0.up"])
