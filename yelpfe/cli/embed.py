"""The command that makes word vectors and review vectors."""

from typing import TYPE_CHECKING, Annotated

import typer

import yelpfe
from yelpfe.cli import options
from yelpfe.cli.app import Options, Outcome, command
from yelpfe.cli.options import StorePath
from yelpfe.cli.printing import short, show_facts, show_table
from yelpfe.embedding.settings import WORDS_TO_TRAIN_ON, EmbeddingSettings

if TYPE_CHECKING:
    from yelpfe.embedding.vectors import Neighbour
    from yelpfe.records import Records


def _word2vec(
    dimensions: Annotated[int, typer.Option(help="The length of a vector.")] = EmbeddingSettings.dimensions,
    window: Annotated[int, typer.Option(help="Words on each side that count as context.")] = EmbeddingSettings.window,
    min_count: Annotated[int, typer.Option(help="Rarer words get no vector.")] = EmbeddingSettings.min_count,
    max_words: Annotated[int, typer.Option(help="At most this many get one.")] = EmbeddingSettings.max_words,
    epochs: Annotated[
        int | None,
        typer.Option(help="Passes over the reviews.", show_default=f"enough for {WORDS_TO_TRAIN_ON:,} words"),
    ] = None,
    name: Annotated[str, typer.Option(help="The result's name in the store.")] = "embedding",
) -> None: ...


@command(word2vec=_word2vec, filters=options.filters, compute=options.compute)
def embed(
    store: StorePath,
    word2vec: Options,
    filters: Options,
    compute: Options,
    food: Annotated[bool, typer.Option("--food", help="Average only each review's food words.")] = False,
    nearest: Annotated[
        list[str] | None,
        typer.Option(
            help="List the words nearest to this one, and write no review vectors. Repeatable.", metavar="WORD"
        ),
    ] = None,
    top: Annotated[int, typer.Option(help="How many for each.", min=1)] = 10,
) -> Outcome:
    """Train word2vec, and give each review the mean vector of its words."""
    view = yelpfe.open(store).select(**filters)
    is_query = bool(nearest) and not food
    embedding = yelpfe.embed(
        view, food=food, review_vectors=not is_query, keep_saved=is_query, seed=filters["seed"], **word2vec, **compute
    )
    summary, neighbours = embedding.summary(), {word: embedding.nearest(word, top) for word in nearest or []}
    document = summary | {"nearest": {word: found.to_dicts() for word, found in neighbours.items()}}
    return Outcome(document, lambda: _show(summary, neighbours))


def _show(summary: Options, neighbours: "dict[str, Records[Neighbour]]") -> None:
    folder = summary["review_vectors"]
    facts = {
        "words": f"{summary['words']:,}",
        "dimensions": summary["dimensions"],
        "epochs": summary["epochs"],
        "reviews": folder and f"{summary['reviews']:,}, each the mean of {summary['mean_of']}, in {short(folder)}",
    }
    show_facts(f"Word vectors in {short(summary['folder'])}", facts)
    for word, found in neighbours.items():
        rows = [(one.word, one.score, one.count) for one in found]
        show_table(f"Nearest to: {word}", ["word", "cosine", "count"], rows)
