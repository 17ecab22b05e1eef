"""`reduce`: a short dense vector for each review, by LSA."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Unpack

import numpy as np
import pyarrow as pa

from yelpfe.compiled import Array
from yelpfe.engine import ComputeOptions, open_engine
from yelpfe.latent.lsa import THEN_COMPONENTS, Lsa, LsaSettings, Then, fit_lsa
from yelpfe.latent.projection import Projection
from yelpfe.latent.ranking import largest
from yelpfe.latent.saved import Saved, details_of, runner_for, write_rows
from yelpfe.latent.terms import terms_at
from yelpfe.location import PathLike
from yelpfe.records import Records, as_html
from yelpfe.store.derived import Derived, deriving
from yelpfe.store.parquet import counts_from_arrow
from yelpfe.store.parts import vector_table
from yelpfe.store.view import View, as_view
from yelpfe.text.settings import TextSettings

if TYPE_CHECKING:
    import pandas as pd

TERMS_EACH_WAY = 10


@dataclass(frozen=True)
class Component:
    component: int
    terms: list[str]  # with the largest weights
    opposite: list[str]  # with the most negative


class Reduction(Saved):
    COMMAND, PARTS = "reduce", "vectors"

    def __init__(self, derived: Derived, settings: TextSettings) -> None:
        super().__init__(derived, settings)
        self.projection = Projection.load(derived.array)
        self.singular_values = np.array(derived.details["singular_values"])
        self.components = Records(Component(**one) for one in derived.details["components"])
        self.then: Then | None = derived.details["then"]
        self.loadings = derived.array("loadings") if self.then else None

    def __repr__(self) -> str:
        steps = f"LSA and {self.then}" if self.then else "LSA"
        return f"<Reduction {self.name!r}: {self.n_reviews:,} reviews in {self.projection.width} dimensions by {steps}>"

    def _repr_html_(self) -> str | None:
        return as_html(self.components.to_pandas(), repr(self))

    def vectors(self) -> "pd.DataFrame":
        """`review_id`, then `component_0` and so on."""
        return self._read_parts()

    def transform(self, texts: Iterable[str]) -> Array:
        """A vector for each text."""
        return np.vstack([self.projection.apply(counts) for counts in self._counts_of(texts)])


def reduce(
    store: PathLike | View,
    components: int = 100,
    *,
    min_df: int | None = None,
    then: Then | None = None,
    then_components: int | None = None,
    name: str = "lsa",
    seed: int = 0,
    **compute: Unpack[ComputeOptions],
) -> Reduction:
    """LSA on the columns of `matrix("tfidf")` that are in `min_df` of the reviews, saved in `derived/NAME`.

    By default `min_df` is the lowest that keeps at most 100,000 columns. `then` adds a second step, which leaves
    `then_components` (10). There are fewer components than asked for if the matrix has a lower rank.
    """
    settings, view = LsaSettings(components, min_df, then, then_components, seed), as_view(store)
    with open_engine(compute) as engine, deriving(view, Reduction.COMMAND, name) as (draft, commit):
        width = (then_components or THEN_COMPONENTS) if then else components
        lsa = fit_lsa(engine, runner_for(engine, view, np.float32().itemsize * width), view, settings)
        write_rows(lsa.matrix, draft, Reduction.PARTS, [], _vectors_of, lsa.projection)
        for key, array in (lsa.projection.arrays() | {"loadings": lsa.loadings}).items():
            if array is not None:
                draft.save_array(key, array)
        found = {"singular_values": lsa.singular_values.tolist(), "components": list(map(asdict, _described(lsa)))}
        return Reduction(commit(details_of(lsa.matrix, seed) | {"then": then} | found), view.settings)


def load_reduction(store: PathLike | View, name: str = "lsa") -> Reduction:
    """What `reduce` saved in this store."""
    return Reduction.load(store, name)


def _vectors_of(reviews: pa.Table, projection: Projection) -> pa.Table:
    return vector_table(reviews, projection.apply(counts_from_arrow(reviews)), "component")


def _described(lsa: Lsa) -> list[Component]:
    ends = [largest(sign * weights, TERMS_EACH_WAY) for weights in lsa.projection.components.T for sign in (1, -1)]
    positions = np.unique(np.concatenate(ends))
    names = terms_at(lsa.matrix, positions)
    terms = [names[np.searchsorted(positions, end)].tolist() for end in ends]
    return [Component(number, *pair) for number, pair in enumerate(zip(terms[::2], terms[1::2], strict=True))]
