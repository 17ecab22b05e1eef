"""The command that exports features."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

import yelpfe
from yelpfe.cli import options
from yelpfe.cli.app import Options, Outcome, command
from yelpfe.cli.options import StorePath
from yelpfe.cli.printing import short, show_facts

if TYPE_CHECKING:
    from yelpfe.exporting.job import Exported


def _layout(
    format: Annotated[str | None, typer.Option(help="parquet, npz, svmlight or csv.", show_default="by name")] = None,
    weighting: Annotated[str, typer.Option(help="tfidf, sublinear, counts or binary.")] = "tfidf",
    columns: Annotated[
        list[str] | None,
        typer.Option(help="Of the reviews, or all.", metavar="NAME,...", show_default="ids, stars, date"),
    ] = None,
    label: Annotated[str, typer.Option(help="The column that starts a line of svmlight.")] = "stars",
    dtype: Annotated[str | None, typer.Option(help="Of the weights, such as float32.")] = None,
) -> None: ...


@command(layout=_layout, filters=options.filters, compute=options.compute)
def export(
    store: StorePath,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="PATH", help="A folder for Parquet, or a .npz, .svm or .csv file.")
    ],
    layout: Options,
    filters: Options,
    compute: Options,
) -> Outcome:
    """Write weighted features for other tools, or the other columns as CSV."""
    exported = yelpfe.export(yelpfe.open(store).select(**filters), output, **layout, **compute)
    return Outcome(asdict(exported), lambda: _show(exported))


def _show(exported: "Exported") -> None:
    facts: dict[str, object] = {
        "Reviews": f"{exported.reviews:,}",
        "Terms": exported.weighting and f"{exported.weighting}, in {exported.n_term_columns:,} columns",
        "Columns": ", ".join(exported.columns),
        "Those are in": exported.rows_file and short(exported.rows_file),
    }
    show_facts(f"Exported {short(exported.output)} as {exported.format}", facts)
