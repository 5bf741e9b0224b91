"""The gate: a candidate replaces the active version only if it is no worse."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from tripletalk.chat.runtime import Version
from tripletalk.chat.turn import Responder
from tripletalk.core.records import GateTest, Message
from tripletalk.core.updates import Example
from tripletalk.evaluation.frames import FrameScores, score_frames

MOST_FORGETTING = 1.05

_FRAMES_WRITTEN = {"new": 32, "old": 16}
# Three frames of 32 may differ by chance between two sound adapters.
_VALID_MARGIN = 0.1
_ROUNDING = 1.01
_NAMES = {"en": "English", "zh": "Chinese"}


@dataclass
class Findings:
    """`summary` says in plain words what got better or worse. Any of `faults` rejects the candidate."""

    summary: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    figures: dict[str, Any] = field(default_factory=dict)

    def report(self) -> dict[str, Any]:
        return {"summary": [*(f"Rejected: {fault}" for fault in self.faults), *self.summary], **self.figures}


def judge_writing(
    active: Version, candidate: Version, new: Sequence[Example], old: Sequence[Example], findings: Findings
) -> None:
    """`new` and `old` are in one language, and were held out from the candidate's training."""
    language = new[0].language
    for age, examples, allowed in (("new", new, _ROUNDING), ("old", old, MOST_FORGETTING)):
        before, after = (score_frames(version, examples, _FRAMES_WRITTEN[age]) for version in (active, candidate))
        assert after
        subject = f"{_NAMES[language]} replies about {age} attributes"
        findings.figures.setdefault(language, {})[age] = {
            "active": before and before._asdict(),
            "candidate": after._asdict(),
        }
        findings.summary.append(f"{subject} {_change(before, after)}.")
        # Written so that NaN fails.
        if before and not after.perplexity <= before.perplexity * allowed:
            findings.faults.append(
                f"{subject} got worse: perplexity rose from {before.perplexity:.2f} to {after.perplexity:.2f}."
            )
        if before and after.valid < before.valid - _VALID_MARGIN * _FRAMES_WRITTEN["new"] / _FRAMES_WRITTEN[age]:
            findings.faults.append(
                f"{subject} pass the verifier less often: {after.valid:.0%}, down from {before.valid:.0%}."
            )


def judge_tests(
    responder: Responder, active: Version, candidate: Version, tests: Sequence[GateTest], findings: Findings
) -> None:
    """A test that the active version fails too is reported, but is not the candidate's doing."""

    def passes(test: GateTest, version: Version) -> bool:
        reply = responder.reply([Message("user", test.question)], version)
        return {(fact.entity, fact.attribute) for fact in reply.facts} == set(map(tuple, test.expected))

    failing = [test for test in tests if not passes(test, candidate)]
    for test in failing:
        if passes(test, active):
            findings.faults.append(f"it breaks the test question {test.question!r}.")
        else:
            findings.summary.append(f"The test question {test.question!r} fails, as it did before.")
    if tests:
        findings.summary.append(f"{len(tests) - len(failing)} of {len(tests)} test questions get their expected facts.")
        findings.figures["tests"] = {"passed": len(tests) - len(failing), "total": len(tests)}


def _change(before: FrameScores | None, after: FrameScores) -> str:
    if before is None:
        return f"came from templates until now; {after.valid:.0%} of the model's first attempts pass the verifier"
    ratio = after.perplexity / before.perplexity
    verdict = "got better" if ratio < 1 / _ROUNDING else "are as good as before" if ratio <= _ROUNDING else "got worse"
    return (
        f"{verdict}: perplexity {before.perplexity:.2f} to {after.perplexity:.2f}, "
        f"first attempts that pass the verifier {before.valid:.0%} to {after.valid:.0%}"
    )
