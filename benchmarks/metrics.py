"""Measures of generated text, on lists of words."""

import logging
import math
import re
from collections import Counter
from itertools import chain

import jieba
from sacrebleu import BLEU

from tripletalk.core.frames import SLOT
from tripletalk.core.text import has_han

jieba.setLogLevel(logging.ERROR)
logging.getLogger("sacrebleu").setLevel(logging.ERROR)


def words(text):
    """In lower case and without punctuation. Chinese is cut by jieba, and a slot is a word."""
    cut = jieba.lcut if has_han(text) else re.compile(r"[\w']+").findall
    pieces = ([piece] if index % 2 else cut(piece.lower()) for index, piece in enumerate(SLOT.split(text)))
    return [word for word in chain(*pieces) if re.search(r"\w", word)]


def bleu(replies, references, order):
    """Corpus BLEU, from 0 to 100."""
    said, wanted = ([" ".join(text) for text in texts] for texts in (replies, references))
    return BLEU(tokenize="none", max_ngram_order=order).corpus_score(said, [wanted]).score


def runs(texts, length):
    return Counter(tuple(text[i : i + length]) for text in texts for i in range(len(text) - length + 1))


def distinct(replies, length):
    counts = runs(replies, length)
    return len(counts) / max(1, counts.total())


def entropy(replies):
    """Of the words, in bits."""
    counts = runs(replies, 1)
    return -sum(count / counts.total() * math.log2(count / counts.total()) for count in counts.values())


def keywords(texts, others, count=5):
    """By TF-IDF over two domains, where a word that both use weighs nothing."""
    own, shared = Counter(chain(*texts)), set(chain(*others))
    return {word for word, _ in Counter({w: n for w, n in own.items() if w not in shared}).most_common(count)}


def table(rows, columns):
    """Markdown. `rows` maps a name to its figures, and `columns` a figure to its heading and format."""
    lines = ["| | " + " | ".join(heading for heading, _ in columns.values()) + " |", "|---" * (len(columns) + 1) + "|"]
    for name, figures in rows.items():
        cells = (format(figures[key], form) if key in figures else "" for key, (_, form) in columns.items())
        lines.append(f"| {name} | {' | '.join(cells)} |")
    return "\n".join(lines)
