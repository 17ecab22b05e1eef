"""Counts of persons, places and organisations, by spaCy's small English model."""

import functools
import importlib
import importlib.util
import re
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np

from yelpfe.compiled import Array, Scratch
from yelpfe.errors import YelpfeError
from yelpfe.text.extras import SplitTexts
from yelpfe.text.interner import Interner
from yelpfe.text.stop_words import shipped_stop_words

MODEL = "en_core_web_sm"
INSTALL_COMMANDS = {"spacy": "python -m pip install 'spacy>=3.8'", MODEL: f"python -m spacy download {MODEL}"}
# The recogniser has an encoder of its own, and needs none of these.
UNUSED_COMPONENTS = ["tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer"]

COLUMN_OF_LABEL = {
    "PERSON": "n_persons",
    "GPE": "n_locations",  # countries, states and cities
    "LOC": "n_locations",  # rivers, regions and the like
    "FAC": "n_locations",  # streets, buildings and airports
    "ORG": "n_organizations",
}

# spaCy's memory grows with the tokens of a batch, and its tokenizer's time with the square of a word's length.
BATCH_SIZE = 16
PASSAGE = re.compile(r".{1,3000}(?:\s|\Z)", re.DOTALL)
OVERLONG_WORD = re.compile(r"\S{200,}")

SENTENCE = re.compile(r"\S.*?(?:[.!?]\s+|\n\s*|\Z)")
LETTERS = re.compile(r"[^\W\d_]+")
# Besides stop words, the words that most often open a sentence of a review.
COMMON_OPENERS = """
absolutely additionally amazing anyways apparently awesome best came check clean come definitely delicious despite
drinks especially excellent finally food fresh friendly good got great highly honestly hopefully instead let like
looking lots love loved luckily make maybe needless nice normally oh ok okay ordered overall parking people perfect
place plenty plus pretty prices probably really sadly seriously service sorry staff stopped super sure thank thanks
today took tried try unfortunately usually wait went wish wow yeah yes
"""
STOP_WORDS_THAT_ARE_NAMES = {"bill", "don", "may", "will"}

_one_thread_at_a_time = threading.Lock()  # a memory zone belongs to the whole pipeline


def check_installed() -> None:
    missing = [module for module in INSTALL_COMMANDS if importlib.util.find_spec(module) is None]
    if missing:
        raise YelpfeError(
            f"--entities needs spaCy and its small English model, and this Python lacks {' and '.join(missing)}. "
            f"Run: {' && '.join(INSTALL_COMMANDS[module] for module in missing)}"
        )


class Entities:
    """A name depends on its context, so nothing is kept for each distinct word."""

    def __init__(self, words: Interner, scratch: Scratch) -> None:
        pass

    def measure(self, split: SplitTexts) -> dict[str, Array]:
        texts = split.texts.to_python()
        columns = {name: np.zeros(len(texts), np.int32) for name in COLUMN_OF_LABEL.values()}
        passages = ((passage, row) for row, text in enumerate(texts) for passage in passages_with_names(text))
        # The zone frees the words that spaCy meets, which it would otherwise keep for ever.
        with _one_thread_at_a_time, _recogniser().memory_zone():
            for document, row in _recogniser().pipe(passages, as_tuples=True, batch_size=BATCH_SIZE):
                for entity in document.ents:
                    if entity.label_ in COLUMN_OF_LABEL:
                        columns[COLUMN_OF_LABEL[entity.label_]][row] += 1
        return columns


def passages_with_names(text: str) -> Iterator[str]:
    """The sentences that may hold a name, joined again so that they are each other's context."""
    encodable = text.encode("utf-8", "replace").decode()  # spaCy refuses a lone surrogate
    sentences = SENTENCE.findall(OVERLONG_WORD.sub("", encodable))
    return map(str.rstrip, PASSAGE.findall("".join(filter(may_hold_name, sentences))))


def may_hold_name(sentence: str) -> bool:
    """Whether it has a capital that is neither "I" nor a common word's at the start."""
    words = LETTERS.findall(sentence)
    if words and words[0].lower() in _openers():
        del words[0]
    return any(word != "I" and word != word.lower() for word in words)


@functools.cache
def _openers() -> frozenset[str]:
    stop_words = shipped_stop_words("english") | shipped_stop_words("nltk")
    return stop_words.union(COMMON_OPENERS.split()) - STOP_WORDS_THAT_ARE_NAMES


@functools.cache
def _recogniser() -> Any:
    check_installed()
    return importlib.import_module(MODEL).load(exclude=UNUSED_COMPONENTS)
