"""What counts as food: WordNet's foods in every spelling that is matched, as a trie in flat arrays."""

import functools
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from yelpfe.compiled import Array
from yelpfe.text.lemmas import WORDNET, irregular_forms
from yelpfe.text.strings import Strings

# Runs of \w, and each mark that ends a phrase: all but spaces, apostrophes, and hyphens within a word.
PIECE = re.compile(r"\w+|[^-'’ ]|(?<!\w)-|-(?!\w)")
ACCENT = re.compile("[\u0300-\u036f]")

OTHER = 0  # the symbol of any piece that is in no food's name
ROOT = 0
NO_ENTRY, NOT_FOOD = -2, -1  # what a node may stand for, other than the number of a food

# An ending and what replaces it. Where two foods have one plural the earlier rule wins: "cookies" is not from "cooky".
PLURALS = (("", "s"), *((end, f"{end}es") for end in ("s", "x", "z", "ch", "sh", "o", "i")), ("y", "ies"), ("f", "ves"))


class FoodList(NamedTuple):
    names: Strings
    symbols: dict[str, int]  # of pieces
    starts_entry: Array  # by symbol
    edges: Array  # node << 32 | symbol, ascending
    children: Array  # the node that each edge leads to
    meanings: Array  # by node


def pieces_of(text: str) -> list[str]:
    return PIECE.findall(ACCENT.sub("", unicodedata.normalize("NFD", text.lower())))


@functools.cache
def food_list() -> FoodList:
    left_out = _entries("not_food")
    names = sorted(set(_entries("foods")).difference(left_out))
    numbers = {name: number for number, name in enumerate(names)} | dict.fromkeys(left_out, NOT_FOOD)
    symbols = {"": OTHER}
    children: dict[int, int] = {}
    meanings: dict[int, int] = {}
    for spelling, name in _spellings(names, left_out):
        node = ROOT
        for piece in pieces_of(spelling):
            node = children.setdefault(node << 32 | symbols.setdefault(piece, len(symbols)), len(children) + 1)
        meanings.setdefault(node, numbers[name])
    symbols["&"] = symbols["and"]
    edges, targets = np.array(sorted(children.items()), np.int64).T.copy()
    by_node = np.array([meanings.get(node, NO_ENTRY) for node in range(len(children) + 1)], np.int32)
    starts_entry = np.isin(np.arange(len(symbols)), edges)
    return FoodList(Strings.from_python(names), symbols, starts_entry, edges, targets, by_node)


def _spellings(foods: list[str], left_out: list[str]) -> Iterator[tuple[str, str]]:
    """Each spelling with its entry, best claim first: "chips" is the plural of "chip", but "greens" is itself."""
    for entries in (foods, left_out):
        yield from _plurals(entries)
        yield from zip(entries, entries, strict=True)


def _plurals(entries: list[str]) -> Iterator[tuple[str, str]]:
    for ending, plural in PLURALS:
        yield from ((entry.removesuffix(ending) + plural, entry) for entry in entries if entry.endswith(ending))
    known = {entry.replace(" ", "_"): entry for entry in entries}
    for form, bases in irregular_forms("noun").items():
        yield from ((form.replace("_", " "), known[base]) for base in bases if base in known)


def _entries(table: str) -> list[str]:
    return (WORDNET / f"{table}.txt").read_text("utf-8").splitlines()
