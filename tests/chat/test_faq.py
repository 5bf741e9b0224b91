"""FAQ matching and learning, with the real encoder and store."""

from dataclasses import replace

import pytest

from tripletalk.chat import faq, faq_learning
from tripletalk.chat.faq import FaqMatcher
from tripletalk.chat.faq_calibration import meaning_limit
from tripletalk.chat.faq_learning import has_new_faqs, learn_faqs
from tripletalk.chat.faq_part import Learned
from tripletalk.core.languages.profile import language_of
from tripletalk.core.records import Fact, Faq
from tripletalk.core.settings import Settings
from tripletalk.store.store import open_store

PASSWORD = Faq(("How do I reset my password?",), "Use the link on the sign-in page.")
HOURS = Faq(("What are your opening hours?",), "Nine to five.")
CASH = Faq(("可以货到付款吗？",), "可以。")

OPENINGS = ["How do I", "I want to", "Can I", "Please help me", "Is there a way to", "I need to", "Where can I"]
TASKS = {
    "renew": ["renew a book", "extend my loan", "keep a book for longer", "push back my due date"],
    "reserve": ["reserve a book", "place a hold on a title", "join the queue for a novel", "have a book set aside"],
    "fine": ["pay a fine", "settle my late fees", "clear what I owe", "pay an overdue charge"],
    "room": ["book a study room", "get a meeting room", "hire a quiet space", "use a room for my group"],
    "print": ["print a document", "use the printer", "make photocopies", "get some pages printed"],
}
LIBRARY = [
    Faq(tuple(f"{opening} {task}" for opening in OPENINGS for task in tasks), answer) for answer, tasks in TASKS.items()
]


class Desk:
    """A store, and a matcher that follows it."""

    def __init__(self, bases, store, **options):
        self.store, self.encoder = store, bases.encoder
        self.matcher = FaqMatcher(bases.encoder, bases.small_talk, store.knowledge, store.search, **options)

    def match(self, message, part=None):
        return self.matcher.match(message, self.encoder.encode([message])[0], language_of(message), part)

    def answer(self, message, part=None):
        match = self.match(message, part)
        return match.entry.answer if match and match.fits else None

    def entry(self, answer):
        return next(entry for entry in self.store.knowledge.faqs() if entry.answer == answer)


@pytest.fixture
def store(tmp_path):
    store = open_store(Settings(data=tmp_path, auto_update=False))
    yield store
    store.close()


@pytest.fixture
def desk(bases, store):
    return Desk(bases, store)


@pytest.fixture(scope="module")
def learned(bases):
    return learn_faqs(bases.encoder, bases.small_talk, LIBRARY)


def test_no_faqs_give_no_match(desk):
    assert desk.match("How do I reset my password?") is None


def test_one_question_takes_paraphrases_and_nothing_else(desk):
    desk.store.add(faqs=[PASSWORD])
    for message in ["i forgot my login", "cant remember my pasword", "FORGOT MY PASSWORD", "忘记密码了"]:
        assert desk.answer(message) == PASSWORD.answer, message
    for message in ["How do I reset my router?", "How do I boil an egg?", "hello", "thanks!", "你好", "???", "🙂"]:
        assert desk.answer(message) is None, message


def test_a_few_entries_are_told_apart(desk):
    desk.store.add(faqs=[PASSWORD, HOURS, CASH])
    assert desk.answer("what time are you open") == HOURS.answer
    assert desk.answer("收到货再给钱行吗") == CASH.answer
    assert desk.answer("What are your prices?") is None
    assert desk.match("what are your opening hours").probability == 1


def test_more_is_asked_of_a_cosine_between_chinese_sentences():
    assert meaning_limit(0.58, 1, 0, "en") > 0.5 > meaning_limit(0.58, 1, 0, "zh")


def test_writes_hold_at_once(desk):
    desk.store.add(faqs=[PASSWORD])
    assert desk.answer("what time are you open") is None
    desk.store.add(faqs=[HOURS])
    assert desk.answer("what time are you open") == HOURS.answer
    stored = desk.entry(HOURS.answer)
    desk.store.faqs.edit(stored.id, replace(stored, answer="Ten to six."))
    assert desk.answer("what time are you open") == "Ten to six."
    desk.store.faqs.delete(stored.id)
    assert desk.answer("what time are you open") is None


def test_the_messages_language_wins_among_entries_that_fit(desk):
    chinese = Faq(("怎么修改登录密码？",), "请点击登录页上的链接。")
    desk.store.add(faqs=[PASSWORD, chinese, HOURS])
    assert desk.answer("我要如何重置我的密码") == chinese.answer
    assert desk.answer("How to change the login password?") == PASSWORD.answer
    assert desk.answer("你们的营业时间是几点？") == HOURS.answer


def test_small_talk_fits_an_entry_that_is_about_it(desk):
    desk.store.add(faqs=[PASSWORD, Faq(("Thank you", "Thanks a lot"), "Any time.")])
    assert desk.answer("thank you so much") == "Any time."


def test_a_question_without_words_can_be_stored(desk):
    desk.store.add(faqs=[Faq(("👍",), "Glad you like it.")])
    assert desk.answer("👍") == "Glad you like it."
    assert desk.answer("Where is the station?") is None


def test_the_threshold_rises_as_the_faqs_get_crowded(desk):
    desk.store.add(faqs=[PASSWORD])
    alone = desk.matcher.ranker().threshold
    desk.store.add(faqs=LIBRARY)
    assert desk.matcher.ranker().threshold > 2 * alone


def test_a_large_set_answers_before_it_is_all_encoded(desk, monkeypatch):
    monkeypatch.setattr(faq, "_AT_ONCE", 4)
    desk.store.add(faqs=LIBRARY)
    with monkeypatch.context() as held_back:
        held_back.setattr(FaqMatcher, "_complete_in_steps", lambda *_: None)
        assert desk.answer("could I make some photocopies") == "print"
        assert not desk.matcher.ranker().index.encoded.all()
    desk.store.add(faqs=[PASSWORD])
    desk.matcher.prepare(wait=True)
    assert desk.matcher.ranker().index.encoded.all()
    assert desk.answer("could I extend the loan") == "renew"


def test_word_classes_read_stored_names(bases, store):
    store.add(facts=[Fact("Thornbury", "floors", "3")], faqs=LIBRARY)
    desk = Desk(bases, store, word_classes=True)
    assert desk.answer("could I extend the loan") == "renew"
    assert "thornbury" in desk.matcher.ranker().word_classes.core


def test_a_learned_head_makes_matches_surer(desk, learned):
    desk.store.add(faqs=LIBRARY)
    assert learned.figures["kept"] and learned.figures["right_trained"] >= 0.9
    plain, trained = desk.match("paying my late fee"), desk.match("paying my late fee", learned.part)
    assert trained.entry.answer == "fine" and trained.probability > plain.probability
    assert desk.answer("Who painted the Mona Lisa?", learned.part) is None


def test_entries_changed_after_training_are_right(desk, learned):
    desk.store.add(faqs=[*LIBRARY, Faq(("Can I renew my library card?", "My membership card has expired"), "card")])
    assert desk.answer("how to renew my membership card", learned.part) == "card"
    desk.store.faqs.delete(desk.entry("print").id)
    assert desk.answer("could I make some photocopies", learned.part) is None
    room = desk.entry("room")
    desk.store.faqs.edit(room.id, replace(room, questions=("Is there a café?", "Can I buy coffee here?")))
    assert desk.answer("where do I get a coffee", learned.part) == "room"
    assert desk.answer("I would like a meeting room", learned.part) is None


def test_nothing_is_trained_twice_or_on_too_little(bases, learned):
    reworded_answers = [replace(entry, answer=entry.answer.upper()) for entry in reversed(LIBRARY)]
    assert not has_new_faqs(reworded_answers, learned.part, bases.encoder.name)
    assert not has_new_faqs([PASSWORD, HOURS], None, bases.encoder.name)
    assert has_new_faqs(LIBRARY, None, bases.encoder.name)


def test_a_head_that_does_harm_is_not_kept(bases, learned, monkeypatch):
    head = Learned.from_bytes(learned.part).head
    monkeypatch.setattr(faq_learning.faq_head, "fit_head", lambda *_: {**head, "entries": head["entries"].roll(1, 0)})
    damaged = learn_faqs(bases.encoder, bases.small_talk, LIBRARY)
    assert not damaged.figures["kept"] and not Learned.from_bytes(damaged.part).head
