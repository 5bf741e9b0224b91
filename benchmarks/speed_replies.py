"""One language's update, whole replies and decoding, each beside its peer."""

import random
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from peers import BATCH, loading_seconds, trainer_seconds
from serving import seconds, serving, spread
from sets import read_facts
from tokenizers import Tokenizer

from tripletalk.chat.requests import request_for
from tripletalk.chat.runtime import Bases, Version
from tripletalk.chat.turn import Responder
from tripletalk.core.languages.wordings import is_description
from tripletalk.core.records import Message
from tripletalk.core.settings import Settings
from tripletalk.models.decoding import Job, Steering, decode
from tripletalk.models.hub import model_folder
from tripletalk.models.speaker import Speaker
from tripletalk.store.store import open_store
from tripletalk.workers.shipping.corpora import read_rows

SETS = {"en": "sgd-restaurants", "zh": "kdconv-travel"}
NEW_TOKENS = 24
WARM_UP, TIMED = 32, 112
PEER_TIMED = 2 * BATCH
AVX2 = {"ATEN_CPU_CAPABILITY": "avx2", "ONEDNN_MAX_CPU_ISA": "AVX2", "MKL_ENABLE_INSTRUCTIONS": "AVX2"}


def show(name, row):
    print(f"{name:44} median {row[0]:5.0f} ms   95th percentile {row[1]:5.0f} ms   16 at once {row[2]:5.1f} a second")


def compare(rows, ours):
    """Each column against the peer that is best in it."""
    for name, row in (rows | ours).items():
        show(name, row)
    median, slow, rate = zip(*rows.values(), strict=True)
    for name, row in ours.items():
        ratios = min(median) / row[0], min(slow) / row[1], row[2] / max(rate)
        print(f"{name}, times faster than the best peer:", *(f"{ratio:.1f}" for ratio in ratios))


def time_peers(peers, lengths, new_tokens):
    rows, lengths = {}, lengths[:PEER_TIMED]
    for peer in peers:
        peer.seconds(lengths[:2], new_tokens, 1)
        rate = BATCH / statistics.median(peer.seconds(lengths[: peer.batches * BATCH], new_tokens, BATCH))
        rows[peer.name] = (*spread(peer.seconds(lengths[: peer.batches * BATCH], new_tokens, 1)), rate)
    return rows


def prompt_lengths(language, questions, facts):
    """In the tokens of that language's base. Descriptions are left out, which favours the peers."""
    tokenizer = Tokenizer.from_file(str(model_folder(Settings().base_model(language)) / "tokenizer.json"))
    texts = {}
    for fact in facts:
        if not is_description(fact.attribute):
            texts[fact.entity] = f"{texts.get(fact.entity, fact.entity)}; {fact.attribute}: {fact.value}"
    prompts = (f"{texts[q['facts'][0]['entity']]}\n{q['messages'][-1]['content']}" for q in questions)
    return [len(tokenizer.encode(prompt).ids) for prompt in prompts]


def time_update(server, facts, conversations):
    """From posting the facts to the swap. Meanwhile a user asks twice a second."""
    started, times = time.perf_counter(), []
    server.add(facts)
    update = server.post("/v1/updates")
    while update["status"] in ("queued", "running"):
        times.append(server.timed(conversations[len(times) % len(conversations)]))
        time.sleep(0.5)
        update = server.http.get(f"/v1/updates/{update['id']}").json()
    took = time.perf_counter() - started
    print(f"update {update['status']} in {took:.0f} s; median reply meanwhile {spread(times)[0]:.0f} ms")
    return took


def time_replies(server, warm_up, alone, together):
    server.settle()
    for messages in warm_up:
        server.timed(messages)
    single = spread([server.timed(messages) for messages in alone])
    with ThreadPoolExecutor(BATCH) as pool:
        return *single, len(together) / seconds(lambda: list(pool.map(server.timed, together)))


def time_decoding(folder, language, threads, conversations, peers):
    """On the requests that these conversations make. Also gives the frame cache's hit rate."""
    bases = Bases(settings := Settings(data=folder, threads=threads))
    with closing(open_store(settings)) as store:
        version, asked = Version(bases, store.versions.weights(store.versions.active_id())), []
        version.writer(language).frame = lambda *key: asked.append(key)
        responder = Responder(store, bases)
        for messages in conversations:
            responder.reply([Message(**message) for message in messages], version)
    print(f"the frame cache is hit by {1 - len(set(asked)) / len(asked):.0%} of these questions")
    requests = [request_for(*key, language) for key in asked]
    speaker = Speaker(bases.generator(language), version.adapter("knowledge", language).tensors)
    vocabulary, half = speaker.model.vocabulary, (WARM_UP + len(requests)) // 2
    new_tokens = round(
        statistics.fmean(len(vocabulary.encode(said)) + 1 for said in speaker.say_all(requests[:WARM_UP]))
    )
    drafted = spread([seconds(lambda one=one: speaker.say(one)) for one in requests[WARM_UP:half]])
    rate = len(requests[half:]) / seconds(lambda: speaker.say_all(requests[half:]))
    prompts = [vocabulary.prompt(request.prompt) for request in requests[WARM_UP:]][:PEER_TIMED]

    def undrafted(batch):
        """Over the whole vocabulary, and for exactly as many tokens as the peers write."""
        jobs = [Job(prompt, steer=lambda _: Steering(None, {vocabulary.end: 1e9})) for prompt in batch]
        return seconds(lambda: decode(speaker.model, jobs, new_tokens))

    undrafted(prompts[:BATCH])
    plain = (*spread([undrafted([prompt]) for prompt in prompts]), BATCH / undrafted(prompts[BATCH:]))
    print(f"decoding alone: {statistics.fmean(map(len, prompts)):.0f} tokens of prompt, {new_tokens} new")
    ours = {"Tripletalk as it serves": (*drafted, rate), "Tripletalk without drafts or shortlist": plain}
    compare(time_peers(peers, list(map(len, prompts)), new_tokens), ours)


def run(language, data, peers, threads):
    facts, questions = read_facts(data / SETS[language]), read_rows(data / SETS[language] / "questions.jsonl.gz")
    questions = random.Random(0).sample(questions, len(questions))
    conversations = [[{key: m[key] for key in ("role", "content")} for m in q["messages"]] for q in questions]
    asked = conversations[: WARM_UP + 2 * TIMED]
    parts = asked[:WARM_UP], asked[WARM_UP:-TIMED], asked[-TIMED:]
    lengths = prompt_lengths(language, questions[WARM_UP:], facts)
    print(f"\n{SETS[language]}, {threads} threads; the peers' prompts have {statistics.fmean(lengths):.0f} tokens")
    with tempfile.TemporaryDirectory() as folder:
        with serving(folder, threads) as server:
            took = time_update(server, facts, conversations[len(asked) :])
        usual = trainer_seconds(language, facts, threads)
        print(f"Trainer would take {usual / 60:.0f} minutes: {usual / took:.0f} times as long")
        ours = {}
        for name, cache in (("Tripletalk, whole reply", False), ("Tripletalk, cache on", True)):
            with serving(folder, threads, cache) as server:
                ours[name] = time_replies(server, *parts)
                print(f"ready in {server.start_seconds:.1f} s; memory after the replies {server.gigabytes():.2f} GB")
        print(f"transformers loads the same models in {loading_seconds(language):.1f} s")
        compare(time_peers(peers, lengths, NEW_TOKENS), ours)
        with serving(folder, threads, **AVX2) as server:
            show("Tripletalk, held to AVX2", time_replies(server, parts[0], parts[1][:48], parts[2][:48]))
        time_decoding(folder, language, threads, asked, peers)
