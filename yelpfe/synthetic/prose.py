"""Fills sentence templates for a whole batch of reviews at once.

Every template is cut into pools of pieces, of which one is drawn: a slot's phrases, or a run of fixed text as a
pool of one. Writing a batch is then integer arithmetic and one Arrow `take`.
"""

import json
from collections.abc import Iterator
from string import Formatter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from yelpfe.synthetic.catalogue import KINDS, Kind
from yelpfe.synthetic.draws import Integers, made_up_words
from yelpfe.synthetic.wording import GAPS, OPINIONS, PHRASES, REMARKS

_Pool = tuple[str, ...]

_MEAN_EXTRA_SENTENCES = 10.2  # after the first; this gives about 570 characters, as in Yelp's own reviews
_REMARK_SHARE = 0.45
# How far, in stars, tone strays from the rating. A long review averages its sentences' noise away but not its own,
# which is what caps a model's accuracy.
_REVIEW_NOISE = 0.45
_SENTENCE_NOISE = 0.7

_TONES = (*OPINIONS, REMARKS)
_TONE_SIZES = np.array([len(templates) for templates in _TONES])
_TONE_STARTS = np.cumsum(_TONE_SIZES) - _TONE_SIZES
_TEMPLATES = [template for templates in _TONES for template in templates]

_MADE_UP_WORD: _Pool = ("{rare}",)  # a stand-in, replaced in each batch
_PADDING = -1


class Grammar:
    """The templates and their phrases, as arrays."""

    def __init__(self) -> None:
        sentences = [list(_cut_into_pools(template, kind)) for kind in KINDS for template in _TEMPLATES]
        pools = list(dict.fromkeys(pool for sentence in sentences for pool in sentence))
        numbers = {pool: number for number, pool in enumerate(pools)}
        self._sentence_pools = np.full((len(sentences), max(map(len, sentences))), _PADDING)
        for row, sentence in zip(self._sentence_pools, sentences, strict=True):
            row[: len(sentence)] = [numbers[pool] for pool in sentence]
        self._made_up_pool = numbers[_MADE_UP_WORD]
        self._pool_sizes = np.array([len(pool) for pool in pools])
        self._pool_starts = np.cumsum(self._pool_sizes) - self._pool_sizes
        self._pieces = pa.array([_escape(piece) for pool in pools for piece in pool])

    def write(self, rng: np.random.Generator, kinds: Integers, stars: Integers) -> pa.Array:
        """One text for each kind of business and rating, already escaped to stand between quotes in JSON."""
        lengths = 1 + rng.negative_binomial(2, 2 / (2 + _MEAN_EXTRA_SENTENCES), len(stars))
        last_sentences = np.cumsum(lengths) - 1
        templates = _draw_templates(rng, stars, lengths)
        pools = self._sentence_pools[np.repeat(kinds, lengths) * len(_TEMPLATES) + templates]
        pools[last_sentences, (pools[last_sentences] != _PADDING).sum(axis=1) - 1] = _PADDING  # no gap at the end
        is_used = pools != _PADDING
        review_ends = np.cumsum(is_used.sum(axis=1))[last_sentences]
        pieces = self._draw_pieces(rng, pools[is_used])
        return pc.binary_join(pa.LargeListArray.from_arrays(np.append(0, review_ends), pieces), "")

    def _draw_pieces(self, rng: np.random.Generator, pools: Integers) -> pa.Array:
        choices = self._pool_starts[pools] + (rng.random(len(pools)) * self._pool_sizes[pools]).astype(np.int64)
        made_up = np.flatnonzero(pools == self._made_up_pool)
        choices[made_up] = len(self._pieces) + np.arange(len(made_up))
        return pa.concat_arrays([self._pieces, made_up_words(rng, len(made_up))]).take(choices)


def _draw_templates(rng: np.random.Generator, stars: Integers, lengths: Integers) -> Integers:
    """A template for each sentence of reviews that are `lengths` sentences long."""
    moods = np.repeat(rng.normal(stars, _REVIEW_NOISE), lengths)
    opinions = np.rint(rng.normal(moods, _SENTENCE_NOISE)).clip(1, len(OPINIONS)).astype(np.int64) - 1
    tones = np.where(rng.random(len(moods)) < _REMARK_SHARE, _TONES.index(REMARKS), opinions)
    templates: Integers = _TONE_STARTS[tones] + rng.integers(_TONE_SIZES[tones])
    return templates


def _cut_into_pools(template: str, kind: Kind) -> Iterator[_Pool]:
    slots = {**PHRASES, "offering": kind.offerings, "rare": _MADE_UP_WORD}
    for fixed_text, slot, _, _ in Formatter().parse(template):
        yield (fixed_text,)
        if slot:
            yield slots[slot]
    yield GAPS


def _escape(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]
