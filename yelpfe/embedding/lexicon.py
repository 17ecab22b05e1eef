"""The words that have a vector, and where they stand in texts."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from yelpfe.compiled import Array
from yelpfe.featurize import Featurizer, featurizer_for
from yelpfe.text.interner import Interner
from yelpfe.text.settings import TextSettings
from yelpfe.text.strings import Strings
from yelpfe.text.tokens import Tokens


@dataclass(frozen=True, eq=False)
class Lexicon:
    """A word is a token of the store, so a stem or a lemma if it has those. Its id is its place in `words`."""

    words: Strings
    settings: TextSettings

    def __len__(self) -> int:
        return self.words.n_strings

    def find(self, texts: Strings) -> Tokens:
        """The ids of each text's words, without those that are unknown. For a few megabytes at a time."""
        featurizer = featurizer_for(self.settings)
        return self._known(featurizer.analyze(texts).tokens, featurizer)

    def find_foods(self, texts: Strings) -> Tokens:
        """Likewise for the words in `food_words`. Foods are matched before stemming, or "rolling" would be a roll."""
        featurizer = featurizer_for(replace(self.settings, food=True, pos=False, entities=False, readability=False))
        foods = featurizer.analyze(texts).statistics()["food_words"]
        food_rows = np.frombuffer(foods.buffers()[1], np.int32)  # `to_numpy` would import pandas
        names = self._known(featurizer.analyze(Strings.from_arrow(foods.values)).tokens, featurizer)
        return Tokens(names.ids, names.rows[food_rows])

    def spell(self, text: str) -> list[str]:
        """The words of one text, known or not."""
        featurizer = featurizer_for(self.settings)
        tokens = featurizer.analyze(Strings.from_python([text])).tokens
        return featurizer.tokenizer.tokens.strings(tokens.ids).to_python()

    def _known(self, tokens: Tokens, featurizer: Featurizer) -> Tokens:
        seen = featurizer.tokenizer.tokens
        spans = np.column_stack([seen.offsets[: seen.size], seen.offsets[1 : seen.size + 1] - 1])
        id_of_seen = np.empty(seen.size, np.uint32)
        self._index.find(seen.data, spans, id_of_seen)
        ids = id_of_seen.take(tokens.ids)
        return keep_tokens(Tokens(ids, tokens.rows), ids < len(self))

    @cached_property
    def _index(self) -> Interner:
        return Interner.of(self.words)


def keep_tokens(tokens: Tokens, is_kept: Array) -> Tokens:
    places = np.flatnonzero(is_kept)
    return Tokens(tokens.ids.take(places), places.searchsorted(tokens.rows))
