"""The commands that train and use models."""

import time
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

import yelpfe
from yelpfe.cli import options
from yelpfe.cli.app import Options, Outcome, command
from yelpfe.cli.options import ModelName, StorePath, is_filtered
from yelpfe.cli.printing import say, short, show_table
from yelpfe.cli.summaries import model_document, show_model, show_scores, suggest_using
from yelpfe.errors import UsageError

if TYPE_CHECKING:
    from yelpfe.models.model import Explanation
    from yelpfe.models.prediction import Predictions

TERMS_EXPLAINED = 10


@command(training=options.training, filters=options.filters, compute=options.compute)
def train(store: StorePath, training: Options, filters: Options, compute: Options) -> Outcome:
    """Fit a model, score it on the test rows, and save it in the store."""
    started = time.monotonic()
    view = yelpfe.open(store).select(**filters)
    model = yelpfe.train(view, **training, **compute)
    seconds = time.monotonic() - started

    def show() -> None:
        show_model(model, view.location.url, seconds)
        suggest_using(model.name, view.location.url, model.uses_terms)

    return Outcome(model_document(model) | {"seconds": seconds}, show)


@command(reading=options.reading, filters=options.filters, compute=options.compute)
def predict(
    store: StorePath,
    reading: Options,
    filters: Options,
    compute: Options,
    inputs: Annotated[list[str] | None, typer.Argument(metavar="[INPUT...]", help="Review files to score.")] = None,
    text: Annotated[str | None, typer.Option(help="Score this one text, and show the terms that moved it.")] = None,
    output: Annotated[str | None, typer.Option("--output", "-o", help="A .parquet or .csv file for the rows.")] = None,
    name: ModelName = "default",
    new: Annotated[bool, typer.Option("--new", help="Only the rows of the store's last append.")] = False,
) -> Outcome:
    """Apply a saved model to review files, to one text, or to the store's own rows."""
    if text is not None:
        if inputs or output or new or is_filtered(filters):
            raise UsageError("--text goes alone: it takes no INPUT, -o, --new or filters.")
        return _explained(yelpfe.predict(store, text=text, name=name))
    source = yelpfe.open(store).select(**filters) if is_filtered(filters) else store
    result = yelpfe.predict(
        source, inputs or None, output=output, name=name, new=new, keep_rows=False, **reading, **compute
    )
    document = {"reviews": result.reviews, "rejected": result.rejected, "output": result.output}
    document["unknown_businesses"] = result.unknown_businesses
    return Outcome(document | asdict(result.scores), lambda: _show_predictions(result, bool(inputs)))


def _explained(explanation: "Explanation") -> Outcome:
    probabilities = {f"p_{label}": p for label, p in explanation.probabilities.items()}
    terms = [{"term": term, "weight": weight} for term, weight in explanation.terms]
    columns = [{"column": column, "weight": weight} for column, weight in explanation.columns]

    def show() -> None:
        say(f"Prediction: {explanation.prediction}")
        show_table("Probabilities", list(map(str, explanation.probabilities)), [list(probabilities.values())])
        if terms:
            show_table("Terms that moved it", ["term", "weight"], explanation.terms[:TERMS_EXPLAINED])
        if columns:
            show_table("Columns that moved it", ["column", "weight"], explanation.columns[:TERMS_EXPLAINED])

    return Outcome({"prediction": explanation.prediction, **probabilities, "terms": terms, "columns": columns}, show)


def _show_predictions(result: "Predictions", is_of_files: bool) -> None:
    where = f"The rows are in {short(result.output)}." if result.output else "Add -o FILE to keep the rows."
    say(f"Predicted {result.reviews:,} reviews. {where}")
    if result.rejected:
        kept = f"They are in {short(result.rejects_file)}." if result.rejects_file else "With -o they are kept too."
        say(f"Rejected {result.rejected:,} records. {kept}")
    if result.unknown_businesses:
        say(f"{result.unknown_businesses:,} are of businesses that the store lacks. Add those with features --append.")
    shown = [name for name in result.table.column_names if name.startswith(("review_id", "prediction", "p_"))]
    show_table("The first rows", shown, (list(row.values()) for row in result.table.select(shown).to_pylist()))
    if result.scores.test_rows:
        show_scores(
            result.scores, f"Scores on {result.scores.test_rows:,} {'labelled' if is_of_files else 'test'} rows"
        )
