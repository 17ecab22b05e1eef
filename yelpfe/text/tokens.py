"""From texts to token ids: compiled for the two usual patterns, by scikit-learn for any other."""

from typing import NamedTuple

import numpy as np

from yelpfe.compiled import Array, Scratch, grown, kernel, load64, prefetch
from yelpfe.text.characters import MOOD, VANISHING_SPACES, WORD, character_classes, decode_character
from yelpfe.text.forms import normalise
from yelpfe.text.interner import Interner
from yelpfe.text.settings import DEFAULT_PATTERN, SKLEARN_PATTERN, TextSettings
from yelpfe.text.splitting import NEWLINE, Words, split_words
from yelpfe.text.strings import Strings, encode, offsets_of, padded

# Pattern -> the shortest run of \w that is a token, and the class of characters that are tokens on their own.
COMPILED_PATTERNS = {DEFAULT_PATTERN: (1, MOOD), SKLEARN_PATTERN: (2, 0), r"\b\w\w+\b": (2, 0)}

# A word's entry. Nearly every word has two tokens at most, and those stand in the entry itself.
N_TOKENS, FIRST, SECOND, START = range(4)
DROPPED = -1


class Tokens(NamedTuple):
    ids: Array  # in the tokenizer's `tokens`
    rows: Array  # text i has tokens rows[i] to rows[i + 1]


class CompiledTokenizer:
    """Tokenises each distinct word once. Case is folded first, as in scikit-learn: `İyi` gives `i` and `yi`."""

    def __init__(self, settings: TextSettings, words: Interner, scratch: Scratch) -> None:
        self.tokens = Interner()
        self._settings, self._words, self._scratch = settings, words, scratch
        self._entries = np.zeros((0, 4), np.uint32)
        self._n_entries = 0
        self._word_tokens = np.zeros(0, np.uint32)
        self._n_word_tokens = 0
        self._raw_tokens, self._form_ids = Interner(), np.zeros(0, np.int64)

    def tokenize(self, texts: Strings, words: Words, word_ids: Array) -> Tokens:
        if words.has_vanishing_space and self._settings.strip_accents == "ascii":
            joined = [text.translate(dict.fromkeys(VANISHING_SPACES)) for text in texts.to_python()]
            words = split_words(Strings.from_python(joined), Scratch())
            word_ids = self._words.intern(words.data, words.spans)
        self._learn_new_words()
        rows = np.zeros_like(words.rows)
        ids = self._scratch.fill(
            "tokens",
            len(word_ids) * 5 // 4 + 2,
            np.uint32,
            lambda out: _expand(word_ids, words.rows, self._entries, self._word_tokens, out, rows),
        )
        return Tokens(ids[: rows[-1]], rows)

    def _learn_new_words(self) -> None:
        first, size = self._n_entries, self._words.size
        lines = self._words.lines(first)
        data = padded(np.frombuffer(encode(normalise(lines, self._settings)), np.uint8))
        spans, offsets = np.empty((len(data), 2), np.uint32), np.zeros(size - first + 1, np.int64)
        _scan(data, character_classes(), *COMPILED_PATTERNS[self._settings.token_pattern], spans, offsets)
        if not self._settings.forms.changes_tokens:
            self._remember(self.tokens.intern(data, spans[: offsets[-1]]), offsets)
            return
        ids = self._forms_of(data, spans[: offsets[-1]])
        self._remember(ids[ids != DROPPED], offsets_of(ids != DROPPED)[offsets])

    def _forms_of(self, data: Array, spans: Array) -> Array:
        """The id of each token's final form, which Python works out once for each distinct token."""
        forms, first = self._settings.forms, self._raw_tokens.size
        raw_ids = self._raw_tokens.intern(data, spans)
        new, dropped = self._raw_tokens.lines(first).split("\n")[:-1], forms.dropped
        kept = [number for number, token in enumerate(new) if token not in dropped]
        shortened = Strings.from_python(forms.shorten([new[number] for number in kept]))
        self._form_ids = grown(self._form_ids, self._raw_tokens.size)
        self._form_ids[first : self._raw_tokens.size] = DROPPED
        self._form_ids[first:][kept] = self.tokens.intern(*shortened.padded())
        ids: Array = self._form_ids[raw_ids]
        return ids

    def _remember(self, ids: Array, offsets: Array) -> None:
        first, starts = self._n_entries, offsets[:-1] + self._n_word_tokens
        self._word_tokens = grown(self._word_tokens, self._n_word_tokens + len(ids) + 2)
        self._word_tokens[self._n_word_tokens :][: len(ids)] = ids
        self._n_word_tokens += len(ids)
        self._n_entries += len(starts)
        self._entries = grown(self._entries, self._n_entries)
        self._entries[first : self._n_entries] = np.column_stack(
            [np.diff(offsets), self._word_tokens[starts], self._word_tokens[starts + 1], starts]
        )


class SklearnTokenizer:
    """Any other pattern, or a function, may match across white space, so scikit-learn sees each text whole."""

    def __init__(self, settings: TextSettings) -> None:
        from sklearn.feature_extraction.text import CountVectorizer

        self.tokens = Interner()
        self._analyze = CountVectorizer(**settings.analysis()).build_analyzer()

    def tokenize(self, texts: Strings, words: Words, word_ids: Array) -> Tokens:
        analyzed = [self._analyze(text) for text in texts.to_python()]
        flat = Strings.from_python([token for tokens in analyzed for token in tokens])
        return Tokens(self.tokens.intern(*flat.padded()), offsets_of([len(tokens) for tokens in analyzed]))


def make_tokenizer(settings: TextSettings, words: Interner, scratch: Scratch) -> CompiledTokenizer | SklearnTokenizer:
    if settings.token_pattern in COMPILED_PATTERNS and not settings.tokenizer_check:
        return CompiledTokenizer(settings, words, scratch)
    return SklearnTokenizer(settings)


@kernel
def _scan(data: Array, classes: Array, shortest: int, alone: int, spans: Array, offsets: Array) -> None:
    """Find the tokens of each line of `data`."""
    position = start = run = line = count = 0
    while line < len(offsets) - 1:
        character, width = decode_character(np.int64(load64(data, position)))
        if classes[character] & WORD:
            run += 1
        else:
            if run >= shortest:
                spans[count, 0], spans[count, 1] = start, position
                count += 1
            if classes[character] & alone:
                spans[count, 0], spans[count, 1] = position, position + width
                count += 1
            if character == NEWLINE:
                line += 1
                offsets[line] = count
            start, run = position + width, 0
        position += width


@kernel
def _expand(words: Array, word_rows: Array, entries: Array, word_tokens: Array, out: Array, rows: Array) -> int:
    """Replace each word by its tokens. Returns the room needed."""
    count, last = np.uint32(0), np.uint64(len(words) - 1)
    for row in range(len(rows) - 1):
        for i in range(np.uint32(word_rows[row]), np.uint32(word_rows[row + 1])):
            prefetch(entries, words[min(np.uint64(i + 32), last)])
            word = words[i]
            n_tokens = entries[word, N_TOKENS]
            if count + n_tokens + 2 <= len(out):
                # Writing two, needed or not, spares a branch that can't be predicted.
                out[count], out[count + 1] = entries[word, FIRST], entries[word, SECOND]
                if n_tokens > 2:
                    for k in range(2, n_tokens):
                        out[count + k] = word_tokens[entries[word, START] + k]
            count = np.uint32(count + n_tokens)
        rows[row + 1] = count
    return int(count) + 2
