"""Word vectors and review vectors in `derived/NAME/`."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Self

import pyarrow as pa

from yelpfe.embedding.lexicon import Lexicon
from yelpfe.embedding.settings import EmbeddingSettings
from yelpfe.embedding.vectors import WordVectors
from yelpfe.errors import YelpfeError
from yelpfe.location import Location, PathLike
from yelpfe.memory import free_memory
from yelpfe.store.derived import Derived, Draft, read_derived
from yelpfe.store.parquet import read_table
from yelpfe.store.view import View, as_view
from yelpfe.text.strings import Strings
from yelpfe.units import format_size

if TYPE_CHECKING:
    import pandas as pd

COMMAND = "embed"
DEFAULT_NAME = "embedding"
ALL_WORDS, FOOD_WORDS = "reviews", "food"  # the folder of the review vectors says what they are the mean of


@dataclass(frozen=True, eq=False, repr=False)
class Embedding(WordVectors):
    """Word vectors as `embed` saved them, perhaps with a vector for each review."""

    saved: Derived

    @classmethod
    def read(cls, saved: Derived, view: View) -> Self:
        words = saved.table("words")
        lexicon = Lexicon(Strings.from_arrow(words["word"]), view.settings)
        # A copy, as Windows can't replace a file that is mapped.
        return cls(lexicon, words["count"].to_numpy(), saved.array("vectors").copy(), saved)

    @property
    def settings(self) -> EmbeddingSettings:
        return EmbeddingSettings(**self.saved.details["settings"])

    @property
    def epochs(self) -> int:
        return self.settings.epochs_for(int(self.counts.sum()))

    @property
    def review_folder(self) -> Location | None:
        """Of the review vectors' Parquet parts, if they were written."""
        name = self.saved.details["review_folder"]
        return self.saved.folder / name if name else None

    def review_parts(self) -> list[Location]:
        """In the order of the view's rows."""
        if self.review_folder is None:
            raise YelpfeError(f"{self.saved.folder} has only word vectors. Run `yelpfe embed` without --nearest.")
        return self.saved.parts(self.review_folder.name)

    def review_vectors(self) -> "pd.DataFrame":
        """`review_id`, then `dimension_0` and so on, in memory."""
        parts = self.review_parts()
        if (needed := 2 * sum(part.size() for part in parts)) > free_memory():  # in Arrow, and again in pandas
            raise YelpfeError(
                f"The review vectors need {format_size(needed)} of memory, which is more than is free. Read them a "
                f"part at a time from {self.review_folder}."
            )
        return pa.concat_tables(map(read_table, parts)).to_pandas()

    def summary(self) -> dict[str, Any]:
        folder = self.review_folder
        return {
            "folder": str(self.saved.folder),
            "words": len(self.lexicon),
            "dimensions": self.dimensions,
            "epochs": self.epochs,
            "reviews": self.saved.details["reviews"],
            "review_vectors": folder and str(folder),
            "mean_of": folder and ("food words" if folder.name == FOOD_WORDS else "all words"),
        }


def save_words(draft: Draft, fitted: WordVectors) -> None:
    draft.save_table("words", pa.table({"word": fitted.lexicon.words.to_arrow(), "count": fitted.counts}))
    draft.save_array("vectors", fitted.vectors)


def details_of(settings: EmbeddingSettings, review_folder: str | None = None, n_reviews: int = 0) -> dict[str, Any]:
    return {"settings": asdict(settings), "review_folder": review_folder, "reviews": n_reviews}


def load_embedding(store: PathLike | View, name: str = DEFAULT_NAME) -> Embedding:
    """What `embed` saved under this name, whatever its filters and settings were. It needs no gensim."""
    view = as_view(store)
    saved = read_derived(view.location, COMMAND, name)
    if not saved.is_of_store(view):
        raise YelpfeError(f"{view.location} has changed since {saved.folder} was made. Run `yelpfe embed` again.")
    return Embedding.read(saved, view)
