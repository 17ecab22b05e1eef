"""The command that finds similar reviews."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import yelpfe
from yelpfe.cli import options
from yelpfe.cli.app import Options, Outcome, command
from yelpfe.cli.options import StorePath
from yelpfe.cli.printing import say, show_table
from yelpfe.errors import YelpfeError

if TYPE_CHECKING:
    from yelpfe.search.nearest import Match


@command(filters=options.filters, compute=options.compute)
def similar(
    store: StorePath,
    filters: Options,
    compute: Options,
    text: Annotated[list[str] | None, typer.Option(help="Find reviews like this text. Repeatable.")] = None,
    review: Annotated[list[str] | None, typer.Option(help="Or like this review. Repeatable.", metavar="ID")] = None,
    queries: Annotated[Path | None, typer.Option(help="A file with a text on each line.", metavar="FILE")] = None,
    top: Annotated[int, typer.Option(help="How many for each.")] = 10,
    output: Annotated[str | None, typer.Option("--output", "-o", help="Save them as .csv or .parquet.")] = None,
) -> Outcome:
    """Find the reviews most like a text or a review, by TF-IDF cosine."""
    texts = [*(text or []), *(_lines_of(queries) if queries else [])]
    view = yelpfe.open(store).select(**filters)
    matches = yelpfe.similar(view, texts, review=review, top=top, output=output, keep_in_memory=False, **compute)
    return Outcome({"results": matches.to_dicts()}, lambda: _show(texts or review or [], matches))


def _lines_of(file: Path) -> list[str]:
    try:
        return [line for line in file.read_text("utf-8-sig").split("\n") if line.strip()]
    except UnicodeDecodeError:
        raise YelpfeError(f"{file} is not UTF-8 text. Save it as that.") from None


def _show(queries: list[str], matches: "list[Match]") -> None:
    for number, query in enumerate(queries):
        rows = [
            (match.score, match.distance, match.stars or "", match.business or "", match.review_id, match.snippet)
            for match in matches
            if match.query == number
        ]
        if rows:
            show_table(f"Most like: {query}", ["cosine", "distance", "stars", "business", "review", "text"], rows)
        else:
            say("", f"No other review shares a term with: {query}")
