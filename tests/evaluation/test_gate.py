import pytest
import torch

from tripletalk.chat import selection
from tripletalk.chat.runtime import Version
from tripletalk.chat.turn import Responder
from tripletalk.core.records import Fact, GateTest, Weights
from tripletalk.evaluation.gate import Findings, judge_tests, judge_writing
from tripletalk.models.parts import Part, pack, shipped_part
from tripletalk.workers.strategies.replay import starter_pool


def damaged(bases, name, change):
    part = shipped_part(name)
    return Version(
        bases, Weights(1, {name: pack(Part({key: change(key, t) for key, t in part.tensors.items()}, part.about))})
    )


def judged(bases, candidate):
    findings = Findings()
    judge_writing(Version(bases, Weights()), candidate, starter_pool("en", 2, 1), starter_pool("en", 1, 2), findings)
    return findings


def test_an_equal_candidate_passes(bases):
    findings = judged(bases, Version(bases, Weights(1)))
    assert findings.faults == []
    assert "as good as before" in findings.summary[0]


@pytest.mark.parametrize("factor", [0.3, torch.nan])
def test_a_damaged_candidate_is_rejected_although_templates_would_cover_for_it(bases, factor):
    findings = judged(
        bases, damaged(bases, "knowledge-en", lambda key, tensor: tensor * factor if key.endswith("up") else tensor)
    )
    assert "got worse" in findings.report()["summary"][0]


def test_a_candidate_that_breaks_a_stored_test_is_rejected(bases, empty_store):
    empty_store.add(facts=[Fact("Fernway Lamp", "price", "$35"), Fact("Fernway Lamp", "wick", "flat")])
    confused = damaged(bases, selection.PART, lambda key, tensor: -tensor if key.startswith("mlp.4") else tensor)
    tests = [
        GateTest("Is the Fernway Lamp expensive?", (("Fernway Lamp", "price"),)),
        GateTest("Who?", (("X", "y"),)),
    ]
    findings = Findings()
    judge_tests(Responder(empty_store, bases), Version(bases, Weights()), confused, tests, findings)
    assert findings.faults == ["it breaks the test question 'Is the Fernway Lamp expensive?'."]
    assert "fails, as it did before" in findings.summary[0]
