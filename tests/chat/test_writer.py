import pytest
import torch

from tripletalk.chat.templates import template_frame
from tripletalk.chat.writer import FrameWriter
from tripletalk.core.frames import Topic
from tripletalk.core.settings import Settings

PRICE = (Topic("price", "value"),)


class Scripted:
    """A speaker and a selector in one."""

    takes_cues = True

    def __init__(self, *frames):
        self.frames, self.guided = list(frames), []

    def can_write(self, _):
        return True

    def guides(self, *_):
        return torch.zeros(1, 2)

    def say(self, request):
        self.guided.append(request.guide is not None)
        return self.frames.pop(0)


def writer_of(speaker, **settings):
    return FrameWriter(speaker, speaker, "en", Settings(**settings))


@pytest.mark.parametrize(
    ("order", "guided"), [("second", [False, True, False]), ("first", [True, False, False]), ("off", [False, False])]
)
def test_keyword_first_takes_its_place_before_the_template(order, guided):
    speaker = Scripted(*["It is cheap."] * 3)
    assert writer_of(speaker, keyword_first=order).frame(PRICE, "how much?") is None
    assert speaker.guided == guided


@pytest.mark.parametrize(("kind", "verb", "joint"), [("no", "has no", "and"), ("yes", "has", "but")])
def test_but_joins_only_a_yes_and_a_no(kind, verb, joint):
    speaker = Scripted(f"It {verb} wifi, but it has no pool.")
    frame = writer_of(speaker).frame((Topic("has wifi", kind), Topic("has pool", "no")), "")
    assert frame == f"It {verb} wifi, {joint} it has no pool."


def test_a_value_and_a_denial_are_no_contrast():
    frame = writer_of(Scripted("It costs <1>, but it has no pool.")).frame((*PRICE, Topic("has pool", "no")), "")
    assert frame == "It costs <1>, and it has no pool."


def test_a_name_with_a_full_stop_is_said_as_it_is_stored():
    topics = (Topic("no. of seats", "value"),)
    assert writer_of(Scripted("No seats of <E> is <1>.")).frame(topics, "") is None
    assert template_frame(topics, "en") == "The no. of seats of <E> is <1>."
