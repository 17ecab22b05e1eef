"""The text statistics. No definition reaches across white space, so each is a sum of facts about distinct words."""

import functools

import numpy as np

from yelpfe.compiled import Array, grown, kernel, load64, prefetch
from yelpfe.text.characters import (
    CAPITAL,
    CAPITAL_OR_DIGIT,
    PUNCTUATION,
    SENTENCE_END,
    SMALL,
    WORD,
    character_classes,
    decode_character,
)
from yelpfe.text.interner import Interner
from yelpfe.text.splitting import Words, line_spans
from yelpfe.text.stop_words import shipped_stop_words
from yelpfe.text.strings import Strings, encode, padded

# Facts about a word: half a cache line.
CHARS, PUNCTUATION_MARKS, UPPER_RUNS, TITLE_RUNS, IS_STOP_WORD, HAS_CONTENT, ENDS_SENTENCE, LAST_ROW = range(8)
SUMS = (
    "word_chars",
    "n_punctuation",
    "n_upper_words",
    "n_title_words",
    "n_stop_words",
    "n_unique_words",
    "n_sentences",
)


class Statistics:
    """Facts about the words of one `Interner`, and their sums over texts."""

    def __init__(self, words: Interner) -> None:
        self._words = words
        self._facts = np.zeros((0, 8), np.int32)
        self._n_described = 0
        self._n_rows = 0

    def measure(self, words: Words, ids: Array) -> dict[str, Array]:
        self._describe_new_words()
        totals = np.empty((len(SUMS), len(words.n_chars)), np.int32)
        _sum_facts(words.ends_line, words.rows, ids, self._facts, self._n_rows, totals)
        self._n_rows += len(words.n_chars)
        sums = dict(zip(SUMS, totals, strict=True))
        n_words = np.diff(words.rows).astype(np.int32)
        return {
            "n_words": n_words,
            "n_unique_words": sums.pop("n_unique_words"),
            "n_chars": words.n_chars,
            "word_density": words.n_chars / (n_words + 1),
            "mean_word_length": sums.pop("word_chars") / np.maximum(n_words, 1),
            "n_stop_words": sums.pop("n_stop_words"),
            **sums,
        }

    def _describe_new_words(self) -> None:
        first, size = self._n_described, self._words.size
        self._facts = grown(self._facts, size)
        new = self._facts[first:size]
        _describe(self._words.data, self._words.offsets[first:], character_classes(), new)
        new[:, IS_STOP_WORD] = _are_stop_words(self._words.lines(first).lower())
        self._n_described = size


def _are_stop_words(lines: str) -> Array:
    data = padded(np.frombuffer(encode(lines), np.uint8))
    spans, stop_words = line_spans(data), _stop_words()
    ids = np.empty(len(spans), np.uint32)
    stop_words.find(data, spans, ids)
    return ids < stop_words.size


@functools.cache
def _stop_words() -> Interner:
    return Interner.of(Strings.from_python(sorted(shipped_stop_words("english"))))


@kernel
def _describe(data: Array, offsets: Array, classes: Array, facts: Array) -> None:
    for word in range(len(facts)):
        position, end = np.int64(offsets[word]), offsets[word + 1]
        run = first = rest = last = 0  # of the run of \w at hand: its length, first class, and what the rest share
        while position < end:  # takes in the newline, which closes the last run
            character, width = decode_character(np.int64(load64(data, position)))
            position += width
            kind = classes[character]
            if kind & WORD:
                first, rest = (first, rest & kind) if run else (kind, 0xFF)
                run += 1
            elif run:
                facts[word, UPPER_RUNS] += (first & rest & CAPITAL_OR_DIGIT) != 0
                facts[word, TITLE_RUNS] += run > 1 and (first & CAPITAL) != 0 and (rest & SMALL) != 0
                facts[word, HAS_CONTENT] = 1
                run = 0
            if position < end:
                facts[word, CHARS] += 1
                facts[word, PUNCTUATION_MARKS] += (kind & PUNCTUATION) != 0
                last = kind
        facts[word, ENDS_SENTENCE] = (last & SENTENCE_END) != 0


@kernel
def _sum_facts(ends_line: Array, rows: Array, ids: Array, facts: Array, rows_before: int, out: Array) -> None:
    last = np.uint64(len(ids) - 1)
    for row in range(len(rows) - 1):
        stamp = np.int32((rows_before + row) % 0x7FFFFFFF + 1)
        chars = marks = upper = title = stop = unique = sentences = in_sentence = 0
        first, end = np.uint32(rows[row]), np.uint32(rows[row + 1])
        for i in range(first, end):
            prefetch(facts, ids[min(np.uint64(i + 32), last)])
            word = ids[i]
            chars += facts[word, CHARS]
            marks += facts[word, PUNCTUATION_MARKS]
            upper += facts[word, UPPER_RUNS]
            title += facts[word, TITLE_RUNS]
            stop += facts[word, IS_STOP_WORD]
            unique += facts[word, LAST_ROW] != stamp
            facts[word, LAST_ROW] = stamp
            sentences += facts[word, HAS_CONTENT] & ~in_sentence
            in_sentence = (in_sentence | facts[word, HAS_CONTENT]) & ~facts[word, ENDS_SENTENCE] & ~ends_line[i]
        for column, total in enumerate((chars, marks, upper, title, stop, unique, sentences)):
            out[column, row] = total
