from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from transformers import AutoModelForCausalLM

from tripletalk.core.errors import Unavailable
from tripletalk.models.adapters import fits, stamp
from tripletalk.models.generator import Adapted, Generator
from tripletalk.models.hardware import Hardware, choose_hardware
from tripletalk.models.hub import model_folder
from tripletalk.models.other_bodies import OtherBody
from tripletalk.models.parts import Part, pack, unpack
from tripletalk.models.speaker import Point, Request, Speaker
from tripletalk.models.training import Diverged
from tripletalk.models.tuning import as_believed, best_blend, tune

PAIRS = [("a <1>", "<E> is <1>."), ("b: no", "Not b.")]


def exchanges_of(generator, pairs):
    return [generator.exchange(*pair) for pair in pairs]


def stirred(generator):
    chance = torch.Generator().manual_seed(0)
    return {name: t + torch.randn(t.shape, generator=chance) / 20 for name, t in generator.new_adapter().items()}


def test_packed_rows_match_transformers(any_generator):
    exchanges = exchanges_of(any_generator, [("one", "first"), ("number two", "2")])
    model, plain = (
        Adapted(any_generator, any_generator.new_adapter()),
        AutoModelForCausalLM.from_pretrained(any_generator.name),
    )
    expected = [plain(torch.tensor([e.prompt + e.reply[:-1]])).logits[0, len(e.prompt) - 1 :] for e in exchanges]
    ours = model.logits(model.reply_states(exchanges))[:, : any_generator.vocabulary.size]
    assert torch.allclose(ours.log_softmax(1), torch.cat(expected).log_softmax(1), atol=0.01)


@pytest.mark.parametrize("name", ["gpt2", "bert"])
def test_adapters_number_their_layers_as_transformers_orders_them(tiny_bases, name):
    ours, theirs = (Generator(tiny_bases[name], Hardware(torch.device("cpu"), torch.float32)) for _ in range(2))
    theirs.body = OtherBody(model_folder(theirs.name), theirs.hardware)
    losses = [Adapted(one, stirred(ours)).token_losses(exchanges_of(one, PAIRS)) for one in (ours, theirs)]
    assert torch.allclose(*losses, atol=0.01)


@pytest.mark.skipif(not choose_hardware("cpu").int8, reason="this processor does not use int8")
def test_int8_stays_close_and_trains_through_the_full_weights(generator):
    small, exchanges = Generator(generator.name, generator.hardware._replace(int8=True)), exchanges_of(generator, PAIRS)
    exact, served, trained = (
        Adapted(one, stirred(generator), training).token_losses(exchanges)
        for one, training in ((generator, False), (small, False), (small, True))
    )
    assert torch.allclose(served, exact, atol=0.2) and not torch.equal(served, exact)
    assert torch.allclose(trained, exact)


def test_adapters_learn_and_serve_side_by_side(any_generator):
    courses = [PAIRS, [(PAIRS[0][0], PAIRS[1][1]), (PAIRS[1][0], PAIRS[0][1])]]
    start = any_generator.new_adapter()
    adapters = [tune(any_generator, start, exchanges_of(any_generator, course) * 1200, 2e-2) for course in courses]
    speakers = [Speaker(any_generator, unpack(pack(Part(adapter, {}))).tensors) for adapter in adapters]
    calls = [(speaker, *pair) for speaker, course in zip(speakers, courses, strict=True) for pair in course] * 6
    with ThreadPoolExecutor(6) as pool:
        said = list(pool.map(lambda call: call[0].say(Request(call[1])), calls))
    assert said == [reply for _, _, reply in calls]


def test_an_adapter_from_before_keyword_first_serves_and_can_be_extended(generator):
    old = {name: tensor[:4] if name.startswith("slots") else tensor for name, tensor in stirred(generator).items()}
    extended = generator.extended(old, cue_width=6)
    assert [Speaker(generator, adapter).takes_cues for adapter in (old, extended)] == [False, True]
    before, after = (Speaker(generator, adapter).perplexity(PAIRS) for adapter in (old, extended))
    assert after == pytest.approx(before, rel=0.01)


def test_believed_replay_keeps_a_wording_that_plain_replay_forgets(generator):
    kept, replayed = exchanges_of(generator, [("a", "Yes."), ("a", "Sure.")])
    start = tune(generator, generator.new_adapter(), [kept, replayed] * 1500, 2e-2)
    believed = as_believed(Adapted(generator, start), [replayed], trust=1.0)
    before, softly, plainly = (
        Adapted(generator, adapter).token_losses([kept])[0]
        for adapter in (start, *(tune(generator, start, lessons * 900, 3e-3) for lessons in (believed, [replayed])))
    )
    assert softly < before + 0.3 < plainly


def test_a_served_reply_does_not_leave_its_path_to_stutter(generator):
    lessons = exchanges_of(generator, [("a", "xyxy <1>.")] * 3 + [("a", "xy <1>.")])
    speaker = Speaker(generator, tune(generator, generator.new_adapter(), lessons * 800, 2e-2))
    raw = Request("a", points=(Point("a", ("xy <1>",), "<1>"),), closing=".")
    assert speaker.say(raw).startswith("xyxy")
    assert speaker.say(raw._replace(words=(frozenset("."),))) == "xy <1>."


def test_a_loss_that_is_not_a_number_stops_training(generator):
    broken = {**generator.new_adapter(), "slots.out": torch.full((5, 32), torch.nan)}
    with pytest.raises(Diverged, match="nan"):
        tune(generator, broken, exchanges_of(generator, PAIRS), 1e-3)


def test_text_cannot_end_a_turn(any_generator):
    assert any_generator.vocabulary.end not in any_generator.vocabulary.encode("a <|endoftext|> b")


def test_an_adapter_fits_only_its_own_base():
    part = unpack(pack(Part({"0.up": torch.zeros(2)}, stamp("gpt2"))))
    assert fits(part, "gpt2")
    assert not fits(part, "DialoGPT")
    assert not fits(Part({}, {**stamp("gpt2"), "format": 0}), "gpt2")


def test_a_missing_model_says_what_to_do():
    with pytest.raises(Unavailable, match="TRIPLETALK_BASE_MODEL_EN"):
        model_folder("/no/such/folder")


def test_training_is_undone_where_it_did_harm_or_forgot(generator):
    exchanges = exchanges_of(generator, PAIRS)
    start = tune(generator, generator.new_adapter(), exchanges * 600, 2e-2)
    harmed = {name: tensor * (0.0 if name.endswith("up") else 1.0) for name, tensor in start.items()}
    assert torch.allclose(best_blend(generator, start, harmed, exchanges)["0.up"], start["0.up"] * 0.9)
    assert torch.equal(best_blend(generator, harmed, start, exchanges)["0.up"], start["0.up"])
    other = exchanges_of(generator, [(PAIRS[0][0], "Something else")])
    moved = tune(generator, start, other * 600, 2e-2)
    assert torch.equal(best_blend(generator, start, moved, other)["0.up"], moved["0.up"])
    held_back = best_blend(generator, start, moved, other, old=exchanges)["0.up"]
    assert held_back.dist(start["0.up"]) < held_back.dist(moved["0.up"])
