import random
from itertools import permutations

import torch

from tripletalk.chat.requests import request_for
from tripletalk.chat.runtime import Version
from tripletalk.core.frames import Topic
from tripletalk.core.records import Weights
from tripletalk.models import keyword_first
from tripletalk.models.decoding import Job, Steering, decode
from tripletalk.models.generator import Adapted
from tripletalk.models.speaker import Point, Request, Speaker
from tripletalk.models.tuning import tune

GUIDE = torch.ones(4)
FIRST, SECOND = Point("a", keyword="<1>"), Point("b", keyword="<2>")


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


def test_a_voice_keeps_near_the_models_choice_unless_a_known_path_leads_on(generator):
    model = Adapted(generator, generator.new_adapter())
    job = Job(model.vocabulary.prompt("x"))
    decode(model, [job], longest=1)
    best, other, words = job.reply[0], job.reply[0] + 1, torch.tensor([job.reply[0], job.reply[0] + 1])
    logits, _ = model.scorer(words)(model.reply_states([generator.exchange("x", "")]))
    lead = float(logits[0, 0] - logits[0, 1])
    slots = dict.fromkeys(range(model.vocabulary.size, model.vocabulary.turn + 1), 1e9)

    def taken(gap, expected, has_strayed=False):
        steering = Steering(expected, slots, lead - gap, has_strayed)
        jobs = [Job(job.prompt, voice, words, steer=lambda _: steering) for voice in range(1, 20)]
        decode(model, jobs, longest=1)
        return {job.reply[0] for job in jobs}

    assert taken(1, {other: 0.3}) == {best, other}
    assert taken(3, {other: 0.3}) == taken(1, {other: 0.3}, has_strayed=True) == {best}
    assert taken(-1, {other: 0.3}) == {other}


def test_one_adapter_learns_both_orders(generator):
    vocabulary, forwards = generator.vocabulary, generator.exchange("a <1>", "It is <1> now.")
    outwards = keyword_first.reordered(forwards, vocabulary.value_slots[0], GUIDE, vocabulary)
    assert vocabulary.decode(outwards.reply[:-1]) == "si tI now."
    speaker = Speaker(generator, tune(generator, generator.new_adapter(cue_width=4), [forwards, outwards] * 900, 2e-2))
    request = Request("a <1>", points=(FIRST,))
    assert speaker.say_all([request, request._replace(guide=GUIDE)]) == ["It is <1> now."] * 2


def test_even_an_untrained_model_writes_the_answer_once(generator):
    speaker = Speaker(generator, generator.new_adapter(cue_width=4))
    requests = [Request(f"ask {voice}", voice, (FIRST, SECOND), guide=GUIDE) for voice in range(8)]
    assert all(said.count("<1>") == 1 and "<3>" not in said for said in speaker.say_all(requests))


def test_keyword_first_cannot_end_early(generator):
    vocabulary, speaker = generator.vocabulary, Speaker(generator, generator.new_adapter(cue_width=4))
    request, second = Request("ask", points=(FIRST, SECOND), guide=GUIDE), vocabulary.value_slots[1]
    job = speaker._job(request, speaker._plan(request))
    replies = [], [vocabulary.turn], [vocabulary.turn, second]
    assert [vocabulary.end not in job.steer(reply).penalties for reply in replies] == [False, False, True]
    assert second in job.steer([]).penalties


def test_keyword_first_penalises_loops_and_trims_stutters(generator):
    vocabulary = generator.vocabulary
    assert keyword_first.repeats([1, 2, 3, 1, 2], vocabulary).keys() == {2, 3}
    assert keyword_first.repeats([1, 2, 3, vocabulary.turn, 1, 2], vocabulary).keys() == {2}
    reply = [2, 1, 2, 1, vocabulary.turn, 3, 3, 6, 6]
    assert keyword_first.restored([6, 6, 9], reply, vocabulary) == [1, 2, 9, 3, 6, 6]


def test_the_real_model_says_the_same_drafted_or_not_and_alone_or_in_company(bases):
    model = Version(bases, Weights()).speaker("en").model
    first, other = (
        model.generator.exchange(f"; {name} <1> | and?", f"Its {name} is <1>.") for name in ("hem", "net size")
    )
    plain, drafted = Job(first.prompt, 3), Job(first.prompt, 3, draft=lambda reply: first.reply[len(reply) :])
    decode(model, [plain])
    decode(model, [Job(other.prompt), drafted])
    assert drafted.reply == plain.reply


def test_outlined_replies_do_not_depend_on_what_was_said_before(bases):
    topics = [Topic("price", "value"), Topic("has wifi", "no"), Topic("hem", "value")]
    requests = [request_for(pair, f"and {n}?", "en") for n, pair in enumerate(permutations(topics, 2))]
    one, other = (Version(bases, Weights()).speaker("en") for _ in range(2))
    assert list(map(one.say, requests)) == list(map(other.say, requests[::-1]))[::-1]
