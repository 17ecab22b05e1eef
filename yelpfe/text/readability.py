"""Flesch's two scores, and counts of exclamation marks, question marks and digits."""

import numpy as np

from yelpfe.compiled import Array, Scratch, grown, inlined, kernel, load64
from yelpfe.text.characters import decode_character
from yelpfe.text.digits import digit_table
from yelpfe.text.extras import SplitTexts
from yelpfe.text.interner import Interner

SYLLABLES, EXCLAMATION_MARKS, QUESTION_MARKS, DIGITS = range(4)
EXCLAMATION_MARK, QUESTION_MARK = b"!?"


def _letter_set(letters: str) -> int:
    """A letter is its place in the alphabet, from 1, and a set has a bit for each."""
    return sum(1 << (ord(letter) & 31) for letter in letters)


D, E, L, S = (ord(letter) & 31 for letter in "dels")
VOWELS = _letter_set("aeiouy")
SOUNDED_BEFORE_ED = _letter_set("dt")  # waited
SOUNDED_BEFORE_ES = _letter_set("cghsxz")  # prices


class Readability:
    """Facts about the words of one `Interner`, and the scores that their sums give."""

    def __init__(self, words: Interner, scratch: Scratch) -> None:
        self._words = words
        self._facts = np.zeros((0, 4), np.int32)
        self._n_described = 0

    def measure(self, split: SplitTexts) -> dict[str, Array]:
        self._describe_new_words()
        n_words, n_sentences = split.statistics["n_words"], split.statistics["n_sentences"]
        totals = np.empty((4, len(n_words)), np.int32)
        _sum_facts(split.words.rows, split.ids, self._facts, totals)
        sentence_length = n_words / np.maximum(n_sentences, 1)
        word_length = totals[SYLLABLES] / np.maximum(n_words, 1)
        return {
            "flesch_reading_ease": np.where(n_words, 206.835 - 1.015 * sentence_length - 84.6 * word_length, 0),
            "flesch_kincaid_grade": np.where(n_words, 0.39 * sentence_length + 11.8 * word_length - 15.59, 0),
            "n_exclamation_marks": totals[EXCLAMATION_MARKS],
            "n_question_marks": totals[QUESTION_MARKS],
            "n_digits": totals[DIGITS],
        }

    def _describe_new_words(self) -> None:
        first, size = self._n_described, self._words.size
        self._facts = grown(self._facts, size)
        _describe(self._words.data, self._words.offsets[first:], digit_table(), self._facts[first:size])
        self._n_described = size


@inlined
def _ends_in_silent_e(letters: int) -> bool:
    """Of a run of letters, five bits each, the last lowest: true of "wine", "liked" and "tastes", not of "table"."""
    last, sounded_after = letters & 31, VOWELS
    if last in (D, S):
        letters >>= 5
        sounded_after |= SOUNDED_BEFORE_ED if last == D else SOUNDED_BEFORE_ES
    e, before, two_before = letters & 31, letters >> 5 & 31, letters >> 10 & 31
    is_syllabic_l = before == L and not (VOWELS | 1 << L) >> two_before & 1
    return e == E and not sounded_after >> before & 1 and not is_syllabic_l


@kernel
def _describe(data: Array, offsets: Array, is_digit: Array, facts: Array) -> None:
    for word in range(len(facts)):
        position = np.int64(offsets[word])
        syllables = vowel_groups = letters = 0  # the last two are of the run of letters at hand
        while position < offsets[word + 1]:  # takes in the newline, which closes the last run
            character, width = decode_character(np.int64(load64(data, position)))
            position += width
            letter = (character | 32) - 96
            if 1 <= letter <= 26:
                vowel_groups += VOWELS >> letter & ~(VOWELS >> (letters & 31)) & 1
                letters = (letters << 5 | letter) & 0xFFFFF
            else:
                syllables += vowel_groups - (vowel_groups > 1 and _ends_in_silent_e(letters))
                vowel_groups = letters = 0
                facts[word, EXCLAMATION_MARKS] += character == EXCLAMATION_MARK
                facts[word, QUESTION_MARKS] += character == QUESTION_MARK
                facts[word, DIGITS] += is_digit[character]
        facts[word, SYLLABLES] = max(syllables, 1)


@kernel
def _sum_facts(rows: Array, ids: Array, facts: Array, out: Array) -> None:
    for row in range(len(rows) - 1):
        syllables = exclamations = questions = digits = 0
        for i in range(np.uint32(rows[row]), np.uint32(rows[row + 1])):
            word = ids[i]
            syllables += facts[word, SYLLABLES]
            exclamations += facts[word, EXCLAMATION_MARKS]
            questions += facts[word, QUESTION_MARKS]
            digits += facts[word, DIGITS]
        for column, total in enumerate((syllables, exclamations, questions, digits)):
            out[column, row] = total
