"""The command that lists words and terms."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

import yelpfe
from yelpfe.cli import options
from yelpfe.cli.app import Options, Outcome, command
from yelpfe.cli.options import StorePath, is_filtered
from yelpfe.cli.printing import show_table
from yelpfe.errors import UsageError

if TYPE_CHECKING:
    from yelpfe.models.strongest import TermWeight


@command(filters=options.filters, compute=options.compute)
def terms(
    store: StorePath,
    filters: Options,
    compute: Options,
    top: Annotated[int, typer.Option(help="How many; for a model, each way, up to 250.")] = 20,
    food: Annotated[bool, typer.Option("--food", help="Only foods, with plurals and phrases.")] = False,
    name: Annotated[str | None, typer.Option(help="Show this model's strongest terms instead.")] = None,
) -> Outcome:
    """Show the commonest words or foods, or a model's strongest terms."""
    if name is not None:
        if is_filtered(filters):
            raise UsageError("Filters don't apply to a saved model's terms. Train a model with those filters instead.")
        weights = yelpfe.terms(store, top=top, food=food, name=name)
        return Outcome({"terms": [asdict(term) for term in weights]}, lambda: _show_weights(weights))
    counts = yelpfe.terms(yelpfe.open(store).select(**filters), top=top, food=food, name=None, **compute)
    rows = [(word.term, word.count, word.doc_freq) for word in counts]
    document = {"terms": [asdict(word) for word in counts]}
    kind = "food" if food else "word"
    return Outcome(document, lambda: show_table(f"Commonest {kind}s", [kind, "count", "reviews"], rows))


def _show_weights(weights: "list[TermWeight]") -> None:
    for label in dict.fromkeys(term.label for term in weights):
        show_table(
            f"Strongest terms for and against {'more stars' if label is None else label}",
            ["term", "weight", "shares its column with"],
            [(term.term, term.weight, ", ".join(term.shares_column_with)) for term in weights if term.label == label],
        )
