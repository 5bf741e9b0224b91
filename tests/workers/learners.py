"""Quick stand-ins for `workers.learning.learn`, one for each way that training can end."""

import os
import signal
import time

from tripletalk.core.errors import TripletalkError
from tripletalk.core.updates import Example, Outcome


def passing(store, settings, parent, options, progress):
    for step in range(4):
        progress("training", step / 4, 4.0 - step)
    report = {"summary": ["It passed."], "niceness": os.nice(0), "perplexity": float("inf")}
    example = Example("en", "template", "price: <1>", f"Question after version {parent.version}?", "It is <1>.")
    return Outcome("passed", report, {"head": parent.parts.get("head", b"") + b"+"}, (example,))


def waiting(store, settings, parent, options, progress):
    """Reports no progress, like one long step, until the test makes the file `go`."""
    (settings.data / "pid").write_text(str(os.getpid()))
    progress("waiting", 0.0, None)
    while not (settings.data / "go").exists():
        time.sleep(0.02)
    return passing(store, settings, parent, options, progress)


def rejected(*_):
    return Outcome("rejected", {"summary": ["It got worse."]})


def unchanged(*_):
    return Outcome("unchanged", {"summary": ["Nothing is new."]})


def diverging(store, settings, parent, options, progress):
    progress("training", 0.5, float("nan"))
    raise TripletalkError("The loss became NaN.")


def greedy(*_):
    bytearray(2**60)


def buggy(*_):
    print("Output on stdout must not reach the parent's pipe.")
    raise KeyError("slot")


def killed(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def heavy(store, settings, parent, options, progress):
    """Takes a moment, and makes a version as large as a real one."""
    progress("training", 0.0, 1.0)
    time.sleep(0.5)
    return Outcome("passed", {"summary": []}, {name: os.urandom(4_000_000) for name in ("first", "second")})
