"""`predict`: stream a review file, or a store's own rows, through a saved model."""

import contextlib
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Unpack, overload

import numpy as np
import pyarrow as pa

from yelpfe.engine import ComputeOptions, Engine, compute_among, open_engine
from yelpfe.errors import UsageError, YelpfeError
from yelpfe.location import Location, PathLike
from yelpfe.models.model import Explanation, Model
from yelpfe.models.options import DEFAULT_NAME
from yelpfe.models.prediction_tasks import (
    Scored,
    inputs_for,
    parts_since,
    prediction_table,
    score_block,
    score_pieces,
    store_prediction_table,
)
from yelpfe.models.scores import Scores, Tally
from yelpfe.models.storage import find_model, read_model, tokenizer_of
from yelpfe.records import as_html
from yelpfe.sources.discovery import Inputs, discover
from yelpfe.sources.intake import Intake
from yelpfe.sources.options import Reading, ReadOptions
from yelpfe.sources.rejects import Reject, to_json_lines
from yelpfe.sources.schema import REVIEWS
from yelpfe.store.manifest import MANIFEST
from yelpfe.store.scan import Scan, in_groups, rows_in
from yelpfe.store.summary import root_of
from yelpfe.store.table_files import check_table_file, table_file
from yelpfe.store.view import View, as_view

if TYPE_CHECKING:
    import pandas as pd

BLOCK_BYTES = 32_000_000
ROWS_PER_TASK = 50_000
PREVIEW_ROWS = 10


class PredictOptions(ReadOptions, ComputeOptions, total=False):
    """How files are read, and where the job runs."""


@dataclass(frozen=True)
class Predictions:
    reviews: int
    rejected: int
    scores: Scores  # of a store's test rows, or of every labelled row of a file
    output: str | None
    rejects_file: str | None
    table: pa.Table  # every row; only the first few if they went to a file
    unknown_businesses: int  # rows whose business the store lacks, if the model uses businesses

    def __repr__(self) -> str:
        accuracy = "" if self.scores.accuracy is None else f", {self.scores.accuracy:.1%} right on the scored rows"
        return f"<Predictions for {self.reviews:,} reviews{f' in {self.output}' if self.output else ''}{accuracy}>"

    def _repr_html_(self) -> str:
        return as_html(self.table.slice(0, PREVIEW_ROWS).to_pandas(), repr(self))

    def to_pandas(self) -> "pd.DataFrame":
        if self.output is None:
            return self.table.to_pandas()
        import pandas as pd

        return pd.read_csv(self.output) if self.output.lower().endswith(".csv") else pd.read_parquet(self.output)


@overload
def predict(store: PathLike | View, *, text: str, name: str = ...) -> Explanation: ...
@overload
def predict(
    store: PathLike | View,
    inputs: PathLike | Iterable[PathLike] | None = None,
    *,
    output: PathLike | None = None,
    name: str = ...,
    new: bool = ...,
    keep_rows: bool = ...,
    **options: Unpack[PredictOptions],
) -> Predictions: ...
def predict(
    store: PathLike | View,
    inputs: PathLike | Iterable[PathLike] | None = None,
    *,
    text: str | None = None,
    output: PathLike | None = None,
    name: str = DEFAULT_NAME,
    new: bool = False,
    keep_rows: bool = True,
    **options: Unpack[PredictOptions],
) -> Predictions | Explanation:
    """Predict for one `text`, for review files, or else for the store's own rows: with `new`, its last append's.

    Rows go to `output`, a .parquet or .csv file. Without one they are kept in memory, about 70 bytes each, unless
    `keep_rows` is false. For a text or files, `store` may also be the folder of a model.
    """
    folder = find_model(root_of(store), name)
    model = read_model(folder, tokenizer_of(store))
    if new and (text is not None or inputs is not None):
        raise UsageError("--new scores rows of the store, so it takes no INPUT and no --text.")
    if text is not None:
        if inputs or output:
            raise UsageError("--text goes alone: give either it, or INPUT and -o.")
        return model.explain(text)
    found = None if inputs is None else _discover(inputs, Reading.of(options), model)
    compute = compute_among(options, ReadOptions.__optional_keys__)
    target = None if output is None else _checked_output(Location.of(output), root_of(store), found)
    with open_engine(compute) as engine, contextlib.ExitStack() as resources:
        no_rows = model, REVIEWS.empty_table(), np.empty((0, len(model.classes)))
        if found:
            scan = _scan_for_files(store, model)
            work = resources.enter_context(_work_folder(engine, folder, target))
            intake = resources.enter_context(Intake(found, BLOCK_BYTES, work))
            empty, results = prediction_table(*no_rows), _score_files(engine, folder, model, intake, scan)
        else:
            view = as_view(store).last_append() if new else as_view(store)
            empty, results = store_prediction_table(*no_rows), _score_store(engine, folder, model, view)
        return _collect(results, model, empty, target, keep_rows and not target)


def _scan_for_files(store: PathLike | View, model: Model) -> Scan | None:
    """It brings a view's filters, and the store's businesses if the model has a use for them."""
    groups = model.covariates.of_business.groups
    if isinstance(store, View) or ((groups or model.target.business_column) and (root_of(store) / MANIFEST).exists()):
        return as_view(store).scan
    if groups:
        raise YelpfeError(
            f"This model uses each business's {', '.join(groups)}, and its folder alone has no businesses. "
            "Give a store that has them, with the model's folder in its models/."
        )
    return None


def _discover(inputs: PathLike | Iterable[PathLike], reading: Reading, model: Model) -> Inputs:
    """A column of labels is carried along, if the files have it, so that the predictions can be scored."""
    labels = [] if model.target.column in REVIEWS.names else [model.target.column]
    found = discover(inputs, replace(reading, keep=labels, may_lack_kept=True))
    found.check_options()
    return found


@contextlib.contextmanager
def _work_folder(engine: Engine, model_folder: Location, target: Location | None) -> Iterator[Location]:
    """For the spool. The model's folder may be read-only, but it is the one that a cluster's workers surely see."""
    parent = model_folder if engine.is_remote or not target else target.parent
    folder = parent / f".yelpfe-{uuid.uuid4().hex}"
    try:
        yield folder
    finally:
        folder.remove_folder()


def _checked_output(target: Location, store: Location, inputs: Inputs | None) -> Location:
    check_table_file(target, store)
    if inputs and any(file.url == target.url for file in inputs.files):
        raise UsageError(f"{target} belongs to the input. Give -o another name.")
    return target


def _score_files(engine: Engine, folder: Location, model: Model, intake: Intake, scan: Scan | None) -> Iterator[Scored]:
    runner = intake.runner(engine)
    blocks = intake.blocks(runner, ("review",))
    with engine.progress("Predicting", intake.n_bytes, "bytes") as progress:
        for block, scored in runner.map(
            score_block, blocks, runner.submit(read_model, folder, model.settings.tokenizer), scan
        ):
            block.release()  # only now: until its result is here, a lost task may be run again
            intake.enter(block, scored.account)
            lines_before = intake.lines_before()[block.name] if scored.rejects else 0
            yield scored._replace(rejects=[reject.after(lines_before) for reject in scored.rejects])
            progress.advance(block.n_bytes)
    if all(source.layout.kind == "business" for source in intake.sources):
        raise YelpfeError("The input holds businesses only. Give a review file.")
    intake.close_books()


def _score_store(engine: Engine, folder: Location, model: Model, view: View) -> Iterator[Scored]:
    runner = engine.runner(*view.extent)
    tasks = in_groups(view.pieces, ROWS_PER_TASK)
    with engine.progress("Predicting", rows_in(view.pieces)) as progress:
        shared = (
            runner.submit(read_model, folder, model.settings.tokenizer),
            view.scan,
            inputs_for(model, view),
            parts_since(model, view.manifest),
        )
        for pieces, scored in runner.map(score_pieces, tasks, *shared):
            yield scored
            progress.advance(rows_in(pieces))


def _collect(
    results: Iterable[Scored], model: Model, empty: pa.Table, target: Location | None, keeps_all: bool
) -> Predictions:
    kept, n_rows, n_unknown, tally = [empty], 0, 0, Tally()
    rejects: list[Reject] = []
    with table_file(target, empty.schema) if target else contextlib.nullcontext(lambda table: None) as write:
        for scored in results:
            table = pa.concat_tables([empty, *scored.tables])
            write(table)
            if keeps_all or n_rows < PREVIEW_ROWS:
                kept.append(table if keeps_all else table.slice(0, PREVIEW_ROWS - n_rows))
            n_rows, tally = n_rows + len(table), tally + scored.tally
            rejects += scored.rejects
            n_unknown += scored.unknown_businesses
    rejects_file = _save_rejects(rejects, target) if target else None
    scores = Scores.of(tally, model.target, model.commonest_class)
    return Predictions(
        n_rows, len(rejects), scores, target.url if target else None, rejects_file, pa.concat_tables(kept), n_unknown
    )


def _save_rejects(rejects: list[Reject], target: Location) -> str | None:
    file = Location(f"{target}.rejected.jsonl")
    if not rejects:
        file.remove()  # an earlier run's would pass for this one's
        return None
    file.write_bytes(to_json_lines(rejects))
    return file.url
