"""Time Tripletalk beside its peers: `python benchmarks/speed.py DATA --llama FOLDER [--only PART...]`.

FOLDER holds llama.cpp's programs. docs/performance.md gives the method.
"""

import argparse
import tempfile
from pathlib import Path

import speed_replies
import speed_routes
import speed_scale
from peers import CTranslate2, LlamaCpp

PARTS = ("en", "zh", "routes", "million", "swaps")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--llama", type=Path, required=True)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    threads, languages = arguments.threads, [part for part in arguments.only if part in speed_replies.SETS]
    with tempfile.TemporaryDirectory() as scratch:
        peers = languages and [CTranslate2(Path(scratch), threads), LlamaCpp(Path(scratch), threads, arguments.llama)]
        for language in languages:
            speed_replies.run(language, arguments.data, peers, threads)
    for part, run in (("routes", speed_routes.run), ("million", speed_scale.million), ("swaps", speed_scale.swaps)):
        if part in arguments.only:
            run(arguments.data, threads)


if __name__ == "__main__":
    main()
