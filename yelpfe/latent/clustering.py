"""`topics`: reviews in groups, by k-means."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Unpack

import numpy as np

from yelpfe.compiled import Array
from yelpfe.engine import ComputeOptions, open_engine
from yelpfe.errors import YelpfeError
from yelpfe.latent.columns import Columns
from yelpfe.latent.kmeans import SMALLEST_TOPIC, Centres, Clusters, settle
from yelpfe.latent.matrix import Matrix, check_options, open_matrix
from yelpfe.latent.members import members_in, topics_of
from yelpfe.latent.ranking import largest
from yelpfe.latent.saved import Saved, details_of, runner_for, write_rows
from yelpfe.latent.terms import is_content, terms_at
from yelpfe.location import PathLike
from yelpfe.records import Records, as_html
from yelpfe.store.derived import Derived, deriving
from yelpfe.store.snippets import Snippet
from yelpfe.store.view import View, as_view
from yelpfe.text.settings import TextSettings

if TYPE_CHECKING:
    import pandas as pd

MAX_CELLS = 1 << 25  # of the centres, unless a `min_df` is given: all of 2^20 columns for up to 32 topics
MAX_TOPICS = 1_000
NAMED_COLUMNS = 10_000
WORDS_PER_TOPIC = 10
BYTES_PER_REVIEW = 25


@dataclass(frozen=True)
class Topic:
    topic: int  # from 0, the largest
    words: list[str]
    size: int
    mean_stars: float | None
    typical: list[Snippet]  # the reviews with the highest cosine to its centre


class Topics(Saved):
    COMMAND, PARTS = "topics", "labels"

    def __init__(self, derived: Derived, settings: TextSettings) -> None:
        super().__init__(derived, settings)
        self.inertia: float = derived.details["inertia"]
        self.topics = Records(
            Topic(**one | {"typical": [Snippet(**review) for review in one["typical"]]})
            for one in derived.details["topics"]
        )
        self._columns = Columns(derived.array("columns"), derived.array("idf"))
        self._centres = Centres.at(derived.array("centres"))
        self.columns, self.centres = self._columns.kept, self._centres.points.T

    def __repr__(self) -> str:
        return f"<Topics {self.name!r}: {len(self.topics)} in {self.n_reviews:,} reviews, inertia {self.inertia:,.1f}>"

    def _repr_html_(self) -> str | None:
        topics = self.topics.to_pandas()
        typical = [topic.typical[0].snippet if topic.typical else "" for topic in self.topics]
        return as_html(topics.assign(words=topics.words.str.join(", "), typical=typical), repr(self))

    def labels(self) -> "pd.DataFrame":
        """`review_id`, `topic`, `score` (the cosine to the topic's centre) and `stars`."""
        return self._read_parts()

    def assign(self, texts: Iterable[str]) -> Array:
        """The number of each text's topic."""
        return np.concatenate([self._centres.nearest(self._columns.of(counts))[0] for counts in self._counts_of(texts)])


def topics(
    store: PathLike | View,
    k: int = 8,
    *,
    min_df: int | None = None,
    name: str = "topics",
    seed: int = 0,
    **compute: Unpack[ComputeOptions],
) -> Topics:
    """k-means on `matrix("tfidf")`, or on its columns that are in `min_df` of the reviews, saved in `derived/NAME`.

    No topic has a single review, so there are fewer than `k` if the reviews don't fall into so many groups.
    """
    check_options(seed, k=k, min_df=min_df)
    view = as_view(store)
    with open_engine(compute) as engine, deriving(view, Topics.COMMAND, name) as (draft, commit):
        matrix = open_matrix(engine, runner_for(engine, view, BYTES_PER_REVIEW), view, min_df, MAX_CELLS // k)
        clusters, words = _fit(matrix, k, seed)
        write_rows(matrix, draft, Topics.PARTS, ["stars"], topics_of, (matrix.columns, clusters.centres))
        arrays = {"columns": matrix.columns.kept, "idf": matrix.columns.idf, "centres": clusters.centres.points}
        parts = [draft.folder / path for path in draft.files()]
        for key, array in arrays.items():
            draft.save_array(key, array)
        found = [
            asdict(Topic(number, words[number], one.size, one.mean_stars, one.typical))
            for number, one in enumerate(members_in(parts, matrix, len(words)))
        ]
        return Topics(commit(details_of(matrix, seed) | {"inertia": clusters.inertia, "topics": found}), view.settings)


def load_topics(store: PathLike | View, name: str = "topics") -> Topics:
    """What `topics` saved in this store."""
    return Topics.load(store, name)


def _fit(matrix: Matrix, k: int, seed: int) -> tuple[Clusters, list[list[str]]]:
    from yelpfe.latent.seeding import first_centres  # only fitting takes scikit-learn

    if k > (most := min(matrix.n_rows // SMALLEST_TOPIC, MAX_TOPICS)):
        remedy = f"Give -k {most:,} or less." if most else "Use more reviews."
        raise YelpfeError(f"-k {k:,} is too many topics for {matrix.n_rows:,} reviews. {remedy}")
    matrix.check_room_for(k)
    common = matrix.commonest(NAMED_COLUMNS)
    terms = terms_at(matrix, common)
    content = is_content(terms, matrix.view.settings)
    clusters = settle(matrix, first_centres(matrix, common[content], k, seed))
    strengths = _strengths(clusters.means[common[content]], clusters.sizes)
    return clusters, [terms[content][largest(of_topic, WORDS_PER_TOPIC)].tolist() for of_topic in strengths.T]


def _strengths(means: Array, sizes: Array) -> Array:
    """How far a word's share of a topic's weight is above its share overall. It counts only where that is highest.

    Shares, because a topic of short or mixed reviews may have the highest mean weight of no word at all.
    """
    shares = means / means.sum(axis=0).clip(np.finfo(np.float32).tiny)
    overall = (shares * sizes).sum(axis=1, keepdims=True) / sizes.sum() if len(sizes) > 1 else 0
    strengths: Array = np.where(np.arange(len(sizes)) == shares.argmax(axis=1)[:, None], shares - overall, 0)
    return strengths
