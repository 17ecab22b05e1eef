"""Parts of speech: `nltk.pos_tag(text.split())`, compiled."""

import numpy as np

from yelpfe.compiled import Array, Scratch, grown, kernel
from yelpfe.text.extras import SplitTexts
from yelpfe.text.interner import Interner
from yelpfe.text.tagger_lookup import Lookup
from yelpfe.text.tagger_model import (
    N_TAGS,
    PAIR,
    PREFIX,
    START,
    START2,
    SUFFIX,
    SUFFIX_AFTER,
    SUFFIX_BEFORE,
    TAG,
    TAG_BITS,
    TWO_AFTER,
    TWO_BEFORE,
    UNDECIDED,
    WORD,
    WORD_AFTER,
    WORD_BEFORE,
    shipped_model,
)

# Column -> how its Penn tags begin.
COLUMNS = {
    "n_nouns": ("NN",),
    "n_pronouns": ("PRP", "WP"),
    "n_verbs": ("VB",),
    "n_adjectives": ("JJ",),
    "n_adverbs": ("RB", "WRB"),
}

# NLTK puts two of these before a text and two after it. They take the first rows of the facts.
MARGINS = "-START-\n-START2-\n-END-\n-END2-\n"
N_MARGINS = 4


class PartsOfSpeech:
    """Tags texts made of the words of one `Interner`."""

    def __init__(self, words: Interner, scratch: Scratch) -> None:
        self._words, self._scratch = words, scratch
        self._model = shipped_model()
        self._lookup = Lookup(self._model)
        self._facts = self._lookup.rows(MARGINS, MARGINS)
        self._n_described = 0
        self._is_counted = np.array(
            [[tag.startswith(beginnings) for tag in self._model.tags] for beginnings in COLUMNS.values()], np.int32
        )

    def measure(self, split: SplitTexts) -> dict[str, Array]:
        totals = np.empty((len(COLUMNS), len(split.words.n_chars)), np.int32)
        _count(self._tag(split.words.rows, split.ids), split.words.rows, self._is_counted, totals)
        return dict(zip(COLUMNS, totals, strict=True))

    def tags(self, split: SplitTexts) -> list[str]:
        """The Penn tag of every word, text after text."""
        tags = self._tag(split.words.rows, split.ids)
        names: list[str] = self._model.tags[tags[tags < START]].tolist()
        return names

    def _tag(self, rows: Array, ids: Array) -> Array:
        """A tag for each word, with each text between its margins."""
        self._describe_new_words()
        size = len(ids) + N_MARGINS * (len(rows) - 1)
        context, undecided = (self._scratch.take(name, size, np.uint32) for name in ("context", "undecided"))
        tags, model = self._scratch.take("tags", size, np.uint8), self._model
        n_undecided = _lay_out(rows, ids, self._facts, context, tags, undecided)
        tables = model.weights, model.pairs, model.pair_weights, model.history
        _decide(undecided[:n_undecided], context, self._facts, *tables, tags)
        return tags

    def _describe_new_words(self) -> None:
        first, size = self._n_described, self._words.size
        new = self._words.lines(first)
        self._facts = grown(self._facts, N_MARGINS + size)
        self._facts[N_MARGINS:][first:size] = self._lookup.rows(new, new.lower())
        self._n_described = size


@kernel
def _lay_out(rows: Array, ids: Array, facts: Array, context: Array, tags: Array, undecided: Array) -> int:
    """Tag the words that have only one tag, and list the places of the others. Returns how many those are."""
    count = np.uint32(0)
    for row in range(len(rows) - 1):
        at = np.uint32(rows[row] + N_MARGINS * row)
        context[at], context[at + 1], tags[at], tags[at + 1] = 0, 1, START2, START
        at = np.uint32(at + 2)
        for i in range(np.uint32(rows[row]), np.uint32(rows[row + 1])):
            word = np.uint32(ids[i] + N_MARGINS)
            tag = facts[word, TAG]
            context[at], tags[at], undecided[count] = word, tag, at
            count, at = np.uint32(count + (tag == UNDECIDED)), np.uint32(at + 1)
        context[at], context[at + 1], tags[at], tags[at + 1] = 2, 3, UNDECIDED, UNDECIDED
    return int(count)


@kernel
def _decide(
    places: Array,
    context: Array,
    facts: Array,
    weights: Array,
    pairs: Array,
    pair_weights: Array,
    history: Array,
    tags: Array,
) -> None:
    """Greedily, from left to right. A score has its tag in the low bits, so ties go to the later tag, as in NLTK."""
    one, two = np.uint64(1), np.uint64(2)
    for at in places:
        word, before, after = context[at], context[at - one], context[at + one]
        two_before, two_after = context[at - two], context[at + two]
        last_tag, tag_before_last = tags[at - one], tags[at - two]
        pair = pairs[facts[word, PAIR], last_tag]
        best = np.int32(-(1 << 31))
        for tag in range(N_TAGS):
            score = (
                weights[facts[word, WORD], tag]
                + weights[facts[word, SUFFIX], tag]
                + weights[facts[word, PREFIX], tag]
                + weights[facts[before, WORD_BEFORE], tag]
                + weights[facts[before, SUFFIX_BEFORE], tag]
                + weights[facts[two_before, TWO_BEFORE], tag]
                + weights[facts[after, WORD_AFTER], tag]
                + weights[facts[after, SUFFIX_AFTER], tag]
                + weights[facts[two_after, TWO_AFTER], tag]
                + pair_weights[pair, tag]
            )
            best = max(best, np.int32((score << TAG_BITS) + history[last_tag, tag_before_last, tag]))
        tags[at] = best & (1 << TAG_BITS) - 1


@kernel
def _count(tags: Array, rows: Array, is_counted: Array, out: Array) -> None:
    seen = np.empty(N_TAGS, np.int32)
    for row in range(len(rows) - 1):
        seen[:] = 0
        for at in range(np.uint32(rows[row] + N_MARGINS * row), np.uint32(rows[row + 1] + N_MARGINS * (row + 1))):
            seen[tags[at]] += 1
        for column in range(len(out)):
            total = 0
            for tag in range(N_TAGS):
                total += seen[tag] * is_counted[column, tag]
            out[column, row] = total
