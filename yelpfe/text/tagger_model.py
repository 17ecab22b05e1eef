"""The weights of NLTK's averaged perceptron, as the arrays that scripts/build_tagger.py writes."""

import functools
from pathlib import Path
from typing import NamedTuple

import numpy as np

from yelpfe.compiled import Array

MODEL_FILE = Path(__file__).parent / "data" / "tagger" / "perceptron.npz"

# The 45 Penn tags in ascending order, then these: 48 scores are a whole number of SIMD registers.
START, START2, UNDECIDED = range(45, 48)
N_TAGS = 48
TAG_BITS = 6

# The forms of a word that the model looks at. The normal form is the lower case, or a class such as "!YEAR".
AS_WRITTEN, FIRST_CHARACTER, ENDING, NORMAL, NORMAL_ENDING = range(5)

# The columns of `Model.lookups`: NLTK's name for each, and the form that is looked up in it.
LOOKUPS = {
    "i word": NORMAL,
    "i suffix": ENDING,
    "i pref1": FIRST_CHARACTER,
    "i-1 word": NORMAL,
    "i-1 suffix": NORMAL_ENDING,
    "i-2 word": NORMAL,
    "i+1 word": NORMAL,
    "i+1 suffix": NORMAL_ENDING,
    "i+2 word": NORMAL,
    "i-1 tag+i word": NORMAL,  # a row of `Model.pairs`
    "tagdict": AS_WRITTEN,  # the tag of a word that has only one, or UNDECIDED
}
WORD, SUFFIX, PREFIX, WORD_BEFORE, SUFFIX_BEFORE, TWO_BEFORE, WORD_AFTER, SUFFIX_AFTER, TWO_AFTER, PAIR, TAG = range(11)


class Model(NamedTuple):
    """Weights are in thousandths, to which NLTK rounds them. Row 0 of a table of weights is all zeros."""

    tags: Array  # their names
    keys: Array  # every string that the model knows, in UTF-8, each followed by a newline
    lookups: Array  # key, LOOKUPS -> row of `weights`; a last row stands for every unknown string
    weights: Array  # row, tag
    pairs: Array  # word, tag before it -> row of `pair_weights`
    pair_weights: Array  # row, tag
    history: Array  # tag before, tag before that, tag -> the weights of those and the bias << TAG_BITS | tag


@functools.cache
def shipped_model() -> Model:
    with np.load(MODEL_FILE) as arrays:
        return Model(**arrays)
