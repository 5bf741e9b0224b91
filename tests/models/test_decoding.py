import random

import torch

from tripletalk.chat.runtime import Version
from tripletalk.core.records import Weights
from tripletalk.models import keyword_first
from tripletalk.models.decoding import Job, decode
from tripletalk.models.drafting import Drafter, Plan
from tripletalk.models.generator import Adapted
from tripletalk.models.speaker import Point, Request, Speaker
from tripletalk.models.tuning import tune

GUIDE = torch.ones(4)


def test_drafts_and_batches_never_change_a_reply(any_generator):
    chance, model = random.Random(0), Adapted(any_generator, any_generator.new_adapter())
    alone = [Job(model.vocabulary.prompt("x" * (n + 1) + str(n)), voice=n) for n in range(6)]
    for job in alone:
        decode(model, [job], longest=12)

    def drafted(job, accuracy):
        def draft(reply):
            return [t if chance.random() < accuracy else chance.randrange(1, 200) for t in job.reply[len(reply) :]]

        return Job(job.prompt, job.voice, draft=draft)

    for accuracy in (0.0, 0.5, 0.7, 0.9, 1.0):
        together = [drafted(job, accuracy) for job in alone]
        decode(model, together, longest=12)
        assert [job.reply for job in together] == [job.reply for job in alone]
    assert {job.passes for job in together} == {1}
    assert any(len(job.reply) > 5 for job in alone)


def test_a_shortlist_scores_its_words_as_the_whole_vocabulary_does(any_generator):
    model, words = Adapted(any_generator, any_generator.new_adapter()), torch.tensor([0, 7, 99])
    states = model.reply_states([any_generator.exchange("ab", "cd")])
    (few, ids), (every, _) = model.scorer(words)(states), model.scorer(None)(states)
    assert torch.allclose(few.log_softmax(1), every[:, ids].log_softmax(1), atol=1e-3)


def test_a_pair_that_was_never_asked_for_is_drafted_from_its_parts():
    drafter, comma, stop = Drafter(slots=(91, 92), end=0), 8, 9
    clauses = {"price": [1, 2], "size": [1, 3], "age": [1, 4], "cut": [1, 5]}

    def plan_and_reply(first, second):
        return Plan((first, second), (91, 92), voice=3), [*clauses[first], 91, comma, *clauses[second], 92, stop]

    for pair in (("price", "size"), ("age", "cut"), ("size", "age")):
        drafter.learn(*plan_and_reply(*pair))
    plan, reply = plan_and_reply("price", "cut")
    assert drafter.draft(plan, None, []) == reply
    assert drafter.draft(plan, None, reply[:4]) == reply[4:]


def test_one_adapter_learns_both_orders(generator):
    vocabulary, forwards = generator.vocabulary, generator.exchange("a <1>", "It is <1> now.")
    outwards = keyword_first.reordered(forwards, vocabulary.value_slots[0], GUIDE, vocabulary)
    assert vocabulary.decode(outwards.reply[:-1]) == "si tI now."
    speaker = Speaker(generator, tune(generator, generator.new_adapter(cue_width=4), [forwards, outwards] * 900, 2e-2))
    request = Request("a <1>", points=(Point("a"),))
    assert speaker.say_all([request, request._replace(guide=GUIDE)]) == ["It is <1> now."] * 2


def test_even_an_untrained_model_writes_the_answer_once(generator):
    speaker = Speaker(generator, generator.new_adapter(cue_width=4))
    requests = [Request(f"ask {voice}", voice, (Point("a"), Point("b")), guide=GUIDE) for voice in range(8)]
    assert all(said.count("<1>") == 1 and "<3>" not in said for said in speaker.say_all(requests))


def test_keyword_first_cannot_end_early_and_trims_stutters(generator):
    vocabulary = generator.vocabulary
    first, second, _ = vocabulary.value_slots
    job = keyword_first.outwards(Job([6, 6]), [first, second], GUIDE, vocabulary)
    ends = [
        vocabulary.end not in job.penalties(reply) for reply in ([second], [vocabulary.turn], [vocabulary.turn, second])
    ]
    assert ends == [False, False, True]
    job.reply = [2, 1, 2, 1, vocabulary.turn, 3, 3, 6, 6]
    assert keyword_first.restored(job, vocabulary) == [1, 2, first, 3, 6, 6]


def test_the_real_model_says_the_same_drafted_or_not_and_alone_or_in_company(bases):
    model = Version(bases, Weights()).speaker("en").model
    first, other = (
        model.generator.exchange(f"; {name} <1> | and?", f"Its {name} is <1>.") for name in ("hem", "net size")
    )
    plain, drafted = Job(first.prompt, 3), Job(first.prompt, 3, draft=lambda reply: first.reply[len(reply) :])
    decode(model, [plain])
    decode(model, [Job(other.prompt), drafted])
    assert drafted.reply == plain.reply
