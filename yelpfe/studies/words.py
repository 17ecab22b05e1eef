"""`terms`: the commonest words or foods of a view, or the strongest terms of a model."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias, Unpack, overload

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from yelpfe.engine import ComputeOptions, open_engine
from yelpfe.errors import UsageError
from yelpfe.featurize import featurizer_for
from yelpfe.location import PathLike
from yelpfe.models.storage import find_model, read_model
from yelpfe.models.strongest import TermWeight
from yelpfe.store.frequencies import WORD_SCHEMA, Frequencies, add_frequencies
from yelpfe.store.manifest import WORDS
from yelpfe.store.parquet import open_reader
from yelpfe.store.scan import Piece, Scan, in_groups, rows_in
from yelpfe.store.summary import root_of
from yelpfe.store.view import View, as_view
from yelpfe.text.settings import TextSettings
from yelpfe.text.strings import Strings

ROWS_PER_TASK = 50_000
NO_TERMS = np.zeros(0, np.uint8)

Tally: TypeAlias = Callable[[list[Piece], Scan, TextSettings], Frequencies]


@dataclass(frozen=True)
class TermCount:
    term: str
    count: int
    doc_freq: int


@overload
def terms(store: PathLike | View, *, top: int = ..., food: bool = ..., name: str) -> list[TermWeight]: ...
@overload
def terms(
    store: PathLike | View, *, top: int = ..., food: bool = ..., name: None = None, **compute: Unpack[ComputeOptions]
) -> list[TermCount]: ...
def terms(
    store: PathLike | View,
    *,
    top: int = 20,
    food: bool = False,
    name: str | None = None,
    **compute: Unpack[ComputeOptions],
) -> list[TermCount] | list[TermWeight]:
    """The `top` commonest words, or with `food` foods, with exact counts.

    With `name`, that model's `top` strongest terms each way.
    """
    if top < 1:
        raise UsageError(f"--top must be 1 or more, not {top}.")
    if name is not None:
        if food:
            raise UsageError("--food counts foods in reviews, and --name lists a model's terms. Choose one.")
        return _strongest(read_model(find_model(root_of(store), name)).terms, top)
    view = as_view(store)
    if view.is_whole and not food:
        words = _stored_words(view, top)
    else:
        words = _count(_tally_foods if food else _tally_words, view, top, compute)
    return [TermCount(*row.values()) for row in words.to_pylist()]


def _strongest(ranked: list[TermWeight], top: int) -> list[TermWeight]:
    chosen = []
    for _, group in itertools.groupby(ranked, lambda term: term.label):
        of_label = list(group)
        chosen += [term for term in of_label if term.weight > 0][:top]
        chosen += [term for term in of_label if term.weight < 0][-top:]
    return chosen


def _stored_words(view: View, top: int) -> pa.Table:
    with open_reader(view.location / WORDS) as reader:
        return pa.Table.from_batches(itertools.islice(reader.iter_batches(top), 1), reader.schema_arrow)


def _count(tally: Tally, view: View, top: int, compute: ComputeOptions) -> pa.Table:
    with open_engine(compute) as engine, engine.progress("Counting words", rows_in(view.pieces)) as progress:
        runner = engine.runner(*view.extent)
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
