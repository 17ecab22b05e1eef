"""The optional columns. Each is a class that is loaded only when its option is on."""

import importlib
from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

from yelpfe.compiled import Array, Scratch
from yelpfe.text.interner import Interner
from yelpfe.text.settings import TextSettings
from yelpfe.text.splitting import Words
from yelpfe.text.strings import Strings

# The setting that turns it on -> its module in this package, and its class.
EXTRAS = {
    "pos": ("tagging", "PartsOfSpeech"),
    "entities": ("entities", "Entities"),
    "food": ("food", "FoodWords"),
    "readability": ("readability", "Readability"),
}


class SplitTexts(NamedTuple):
    texts: Strings
    words: Words
    ids: Array  # of each word, in the interner that the extra was made with
    statistics: dict[str, Array]


class Extra(Protocol):
    def __init__(self, words: Interner, scratch: Scratch) -> None: ...

    def measure(self, split: SplitTexts) -> Mapping[str, Any]:
        """NumPy or Arrow arrays by column name, with a value for each text."""


def make_extras(settings: TextSettings, words: Interner, scratch: Scratch) -> list[Extra]:
    return [
        getattr(importlib.import_module(f"yelpfe.text.{module}"), name)(words, scratch)
        for option, (module, name) in EXTRAS.items()
        if getattr(settings, option)
    ]
