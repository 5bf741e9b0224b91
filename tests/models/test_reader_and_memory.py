import torch
from torch.nn import functional

from tripletalk.models import knowledge_reader
from tripletalk.models.decoding import decode
from tripletalk.models.generator import Adapted, Cues
from tripletalk.models.knowledge_reader import Scene
from tripletalk.models.reply_memory import MemoryShape, memberships, prefixes, tune_with_memory
from tripletalk.models.speaker import Request, Speaker


def test_the_reader_learns_which_sentence_to_quote_and_writes_from_the_entitys_vector(generator):
    chance = torch.Generator().manual_seed(0)

    def scene(number):
        """Only the entity's vector says what to reply, and only a sign says which sentence to quote."""
        entity, quoted = torch.eye(4)[number % 2][None], number % 3
        exchange = generator.exchange("x | ?", ("Red.", "Tall.")[number % 2])._replace(cues=Cues([0], entity))
        vectors = torch.cat([torch.randn(3, 4, generator=chance) / 4, entity])
        return Scene(exchange, vectors, torch.stack([torch.eye(4)[quoted], torch.eye(4)[3]], dim=1), 3, quoted)

    model = Adapted(generator, knowledge_reader.tune_reader(generator, {}, [scene(n % 6) for n in range(1800)], 2e-2))
    unseen = [scene(number) for number in range(6)]
    assert [int(weights.argmax()) for weights in knowledge_reader.sentence_weights(model, unseen)] == [0, 1, 2] * 2
    jobs = [knowledge_reader.job_for(model, one) for one in unseen]
    decode(model, jobs)
    assert [generator.vocabulary.decode(job.reply) for job in jobs] == ["Red.", "Tall."] * 3


def test_the_memory_alone_can_tell_two_kinds_of_message_apart(generator):
    kinds = torch.arange(400) % 2
    noise = torch.randn(400, 4, generator=torch.Generator().manual_seed(0)) / 10
    messages, replies = functional.normalize(torch.eye(4)[kinds] + noise), torch.eye(4)[kinds + 2]
    exchanges = [generator.exchange("hm", ("Hello.", "Bye.")[kind]) for kind in kinds]
    start = generator.new_adapter(cue_width=4)
    adapter = tune_with_memory(generator, start, exchanges, messages, replies, MemoryShape(clusters=2), 6, 2e-2)
    shares = memberships(adapter, messages[:2])
    assert torch.allclose(shares.sum(1), torch.ones(2)) and shares.argmax(1).sum() == 1
    requests = [Request("hm", prefix=prefix) for prefix in prefixes(adapter, messages[:2])]
    assert Speaker(generator, adapter).say_all(requests) == ["Hello.", "Bye."]
