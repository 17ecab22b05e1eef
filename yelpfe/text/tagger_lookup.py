"""From words to their rows in the tagger's tables, with no Python call for each word."""

from typing import Any

import numpy as np

from yelpfe.compiled import Array, inlined, kernel, load64
from yelpfe.text.characters import decode_character
from yelpfe.text.digits import digit_table
from yelpfe.text.interner import Interner
from yelpfe.text.splitting import line_spans
from yelpfe.text.strings import encode, padded
from yelpfe.text.tagger_model import AS_WRITTEN, ENDING, FIRST_CHARACTER, LOOKUPS, NORMAL, NORMAL_ENDING, Model

# NLTK's normal forms for whole classes of words.
CLASSES = "!HYPHEN\n!YEAR\n!DIGITS\n"
HYPHENATED, YEAR, NUMBER = range(3)
HYPHEN = ord("-")
ENDING_LENGTH = 3


class Lookup:
    """For one thread."""

    def __init__(self, model: Model) -> None:
        self._lookups = model.lookups
        self._strings = Interner()  # the model's keys come first, so any later id is an unknown string
        self._strings.intern(padded(model.keys), line_spans(model.keys))

    def rows(self, words: str, lowered: str) -> Array:
        """The `LOOKUPS` of each line of `words`."""
        data = padded(np.frombuffer(encode(CLASSES + words + lowered), np.uint8))
        lines = line_spans(data)
        classes, (written, lower) = lines[: NUMBER + 1], np.split(lines[NUMBER + 1 :], 2)
        forms = np.empty((len(written), NORMAL_ENDING + 1, 2), np.uint32)
        _find_forms(data, written, lower, classes, digit_table(), forms)
        ids = self._strings.intern(data, forms.reshape(-1, 2)).reshape(forms.shape[:2])
        keys = np.minimum(ids, len(self._lookups) - 1)
        rows: Array = self._lookups[keys[:, list(LOOKUPS.values())], np.arange(len(LOOKUPS))]
        return np.ascontiguousarray(rows)


@inlined
def _ending_length(data: Array, start: Any, end: Any) -> Any:
    """The bytes in `word[-3:]`."""
    position, n_characters = np.int64(end), 0
    while position > start and n_characters < ENDING_LENGTH:
        position -= 1
        n_characters += data[position] & 0xC0 != 0x80
    return end - position


@kernel
def _find_forms(data: Array, written: Array, lower: Array, classes: Array, is_digit: Array, forms: Array) -> None:
    for word in range(len(written)):
        start, end = np.int64(written[word, 0]), np.int64(written[word, 1])
        first, first_width = decode_character(np.int64(load64(data, start)))
        position, n_characters, n_digits, n_hyphens = start, 0, 0, 0
        while position < end:
            character, width = decode_character(np.int64(load64(data, position)))
            position += width
            n_characters += 1
            n_digits += is_digit[character]
            n_hyphens += character == HYPHEN

        normal_start, normal_end = lower[word, 0], lower[word, 1]
        is_hyphenated = n_hyphens > 0 and first != HYPHEN
        if is_hyphenated or is_digit[first]:
            kind = HYPHENATED if is_hyphenated else YEAR if n_characters == n_digits == 4 else NUMBER
            normal_start, normal_end = classes[kind, 0], classes[kind, 1]

        forms[word, AS_WRITTEN] = start, end
        forms[word, FIRST_CHARACTER] = start, start + first_width
        forms[word, ENDING] = end - _ending_length(data, start, end), end
        forms[word, NORMAL] = normal_start, normal_end
        forms[word, NORMAL_ENDING] = normal_end - _ending_length(data, normal_start, normal_end), np.int64(normal_end)
