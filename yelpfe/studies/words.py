"""`terms`: the commonest words or foods of a view, or the strongest terms of a model."""

import itertools
from dataclasses import dataclass
from typing import Unpack, overload

from yelpfe.checks import check_count
from yelpfe.engine import ComputeOptions, open_engine
from yelpfe.errors import UsageError, YelpfeError
from yelpfe.location import PathLike
from yelpfe.models.storage import find_model, read_model
from yelpfe.models.strongest import TermWeight
from yelpfe.records import Records
from yelpfe.store.summary import root_of
from yelpfe.store.view import View, as_view
from yelpfe.store.words import commonest_foods, commonest_words


@dataclass(frozen=True)
class TermCount:
    term: str
    count: int
    doc_freq: int


@overload
def terms(store: PathLike | View, *, top: int = ..., food: bool = ..., name: str) -> Records[TermWeight]: ...
@overload
def terms(
    store: PathLike | View, *, top: int = ..., food: bool = ..., name: None = None, **compute: Unpack[ComputeOptions]
) -> Records[TermCount]: ...
def terms(
    store: PathLike | View,
    *,
    top: int = 20,
    food: bool = False,
    name: str | None = None,
    **compute: Unpack[ComputeOptions],
) -> Records[TermCount] | Records[TermWeight]:
    """The `top` commonest words, or with `food` foods, with exact counts.

    With `name`, that model's `top` strongest terms each way.
    """
    check_count("top", top)
    if name is not None:
        if food:
            raise UsageError("--food counts foods in reviews, and --name lists a model's terms. Choose one.")
        model = read_model(find_model(root_of(store), name))
        if not model.uses_terms:
            raise YelpfeError(
                f"The model {name!r} learned from columns, and has no weights for terms. "
                "`yelpfe predict --text` shows which columns move a prediction."
            )
        return _strongest(model.terms, top)
    with open_engine(compute) as engine:
        words = (commonest_foods if food else commonest_words)(engine, as_view(store), top)
    return Records(TermCount(*row.values()) for row in words.to_pylist())


def _strongest(ranked: list[TermWeight], top: int) -> Records[TermWeight]:
    chosen: Records[TermWeight] = Records()
    for _, group in itertools.groupby(ranked, lambda term: term.label):
        of_label = list(group)
        chosen += [term for term in of_label if term.weight > 0][:top]
        chosen += [term for term in of_label if term.weight < 0][-top:]
    return chosen
