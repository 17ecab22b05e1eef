"""The commonest words or foods of a view, with exact counts."""

import itertools
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from yelpfe.engine import Engine
from yelpfe.featurize import featurizer_for
from yelpfe.store.frequencies import WORD_SCHEMA, Frequencies, add_frequencies
from yelpfe.store.manifest import WORDS
from yelpfe.store.parquet import open_reader
from yelpfe.store.scan import Piece, Scan, in_groups, rows_in
from yelpfe.store.view import View
from yelpfe.text.settings import TextSettings
from yelpfe.text.strings import Strings

ROWS_PER_TASK = 50_000
NO_TERMS = np.zeros(0, np.uint8)

Tally: TypeAlias = Callable[[list[Piece], Scan, TextSettings], Frequencies]


def commonest_words(engine: Engine, view: View, top: int) -> pa.Table:
    """`word`, `count` and `doc_freq`, commonest first."""
    if not view.is_whole:
        return _count(_tally_words, engine, view, top)
    with open_reader(view.location / WORDS) as reader:
        return pa.Table.from_batches(itertools.islice(reader.iter_batches(top), 1), reader.schema_arrow)


def commonest_foods(engine: Engine, view: View, top: int) -> pa.Table:
    return _count(_tally_foods, engine, view, top)


def _count(tally: Tally, engine: Engine, view: View, top: int) -> pa.Table:
    runner = engine.runner(*view.extent, in_threads=True)
    with engine.progress("Counting words", rows_in(view.pieces)) as progress:
        frequencies = runner.fold(
            tally,
            list(in_groups(view.pieces, ROWS_PER_TASK)) or [[]],
            view.scan,
            view.settings,
            add=add_frequencies,
            on_done=lambda pieces: progress.advance(rows_in(pieces)),
        )
        return runner.call(_commonest, frequencies, top)


def _tally_words(pieces: list[Piece], scan: Scan, settings: TextSettings) -> Frequencies:
    featurizer = featurizer_for(settings)
    tally = featurizer.new_tally()
    for piece in pieces:
        tally.add(featurizer.analyze(Strings.from_arrow(scan.read(piece, ["text"])["text"])).tokens)
    return Frequencies.of(NO_TERMS, *tally.totals())


def _tally_foods(pieces: list[Piece], scan: Scan, settings: TextSettings) -> Frequencies:
    lists = [_foods_in(piece, scan, are_stored=settings.food) for piece in pieces]
    return add_frequencies(Frequencies.empty(0), *map(_count_lists, lists))


def _foods_in(piece: Piece, scan: Scan, are_stored: bool) -> pa.Array:
    if are_stored:
        return scan.read(piece, ["food_words"])["food_words"].combine_chunks()
    texts = Strings.from_arrow(scan.read(piece, ["text"])["text"])
    return featurizer_for(TextSettings(food=True)).analyze(texts).statistics()["food_words"]


def _count_lists(lists: pa.Array) -> Frequencies:
    mentions = pa.table({"word": lists.flatten(), "row": pc.list_parent_indices(lists)})
    counted = mentions.group_by("word", use_threads=False).aggregate([("row", "count"), ("row", "count_distinct")])
    columns = counted.select(["word", "row_count", "row_count_distinct"])
    return Frequencies(NO_TERMS, columns.rename_columns(WORD_SCHEMA.names))


def _commonest(frequencies: Frequencies, top: int) -> pa.Table:
    words = frequencies.word_table()
    return words.take(np.arange(min(top, len(words))))
