"""What a reduction and a set of topics have in common: a folder with a row for each review, and use on new text."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import pyarrow as pa

from yelpfe.engine import Engine, Runner
from yelpfe.errors import UsageError, YelpfeError
from yelpfe.featurize import featurizer_for
from yelpfe.latent.matrix import Matrix
from yelpfe.location import PathLike
from yelpfe.store.derived import Derived, Draft, read_derived
from yelpfe.store.parquet import COUNT_COLUMNS, read_table
from yelpfe.store.parts import write_parts
from yelpfe.store.scan import rows_in
from yelpfe.store.view import View, as_view
from yelpfe.text.counts import Counts
from yelpfe.text.settings import TextSettings
from yelpfe.text.strings import Strings, few_at_a_time

if TYPE_CHECKING:
    import pandas as pd


class Saved:
    COMMAND: ClassVar[str]
    PARTS: ClassVar[str]  # the folder with a row for each review

    def __init__(self, derived: Derived, settings: TextSettings) -> None:
        self._derived, self._settings = derived, settings
        self._is_stale = False
        self.name = derived.folder.name
        self.n_reviews: int = derived.details["reviews"]
        self.n_columns: int = derived.details["columns"]
        self.min_df: int = derived.details["min_df"]

    @classmethod
    def load(cls, store: PathLike | View, name: str) -> Self:
        view = as_view(store)
        derived = read_derived(view.location, cls.COMMAND, name)
        if TextSettings.from_json(derived.details["text"]).to_json() != view.settings.to_json():
            raise YelpfeError(
                f"{view.location} was rebuilt with other features since {name!r} was made. "
                f"Run `yelpfe {cls.COMMAND}` again."
            )
        loaded = cls(derived, view.settings)
        loaded._is_stale = not derived.is_of_store(view)
        return loaded

    @property
    def path(self) -> str:
        """Of the Parquet parts, which hold the view's reviews in order."""
        return (self._derived.folder / self.PARTS).url

    def to_json(self) -> dict[str, Any]:
        details = {key: value for key, value in self._derived.details.items() if key != "text"}
        return {"name": self.name, "path": self.path} | details

    def _read_parts(self) -> "pd.DataFrame":
        if self._is_stale:
            raise YelpfeError(
                f"The store's reviews have changed since {self.name!r} was made, so its {self.PARTS} no longer match "
                f"them. It still works on new text. For these reviews, run `yelpfe {self.COMMAND}` again."
            )
        return pa.concat_tables(map(read_table, self._derived.parts(self.PARTS))).to_pandas()

    def _counts_of(self, texts: Iterable[str]) -> Iterator[Counts]:
        """Each is valid until the next."""
        if isinstance(texts, str):
            raise UsageError("Pass a list of texts, even for one: [text].")
        return (
            featurizer_for(self._settings).analyze(Strings.from_python(some)).counts() for some in few_at_a_time(texts)
        )


def runner_for(engine: Engine, view: View, bytes_per_review: int) -> Runner:
    n_tasks, n_bytes, needs = view.extent
    disk = bytes_per_review * view.manifest.reviews if view.is_whole else 0
    needs = replace(needs, writes=view.location, disk=disk, less_disk="filter the reviews")
    return engine.runner(n_tasks, n_bytes, needs, in_threads=True)


def write_rows(
    matrix: Matrix, draft: Draft, name: str, columns: list[str], convert: Callable[..., pa.Table], model: object
) -> None:
    """`convert(reviews, model)` gets the id, the counts and these columns."""
    runner, view, columns = matrix.runner, matrix.view, ["review_id", *COUNT_COLUMNS, *columns]
    with matrix.engine.progress(f"Writing {name}", rows_in(view.pieces)) as progress:
        write_parts(runner, progress, view, draft.folder / name, columns, convert, runner.share(model))


def details_of(matrix: Matrix, seed: int) -> dict[str, Any]:
    sizes = {"reviews": matrix.n_rows, "columns": len(matrix.columns), "min_df": int(matrix.min_df)}
    return sizes | {"seed": int(seed), "text": matrix.view.settings.to_json()}
