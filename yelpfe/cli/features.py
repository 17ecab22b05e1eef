"""The commands that make data and stores."""

import sys
import time
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

import yelpfe
from yelpfe.cli import options
from yelpfe.cli.app import Options, Outcome, command
from yelpfe.cli.options import Inputs, NewStore, Seed, StorePath, feature_arguments
from yelpfe.cli.printing import say, short, suggest
from yelpfe.cli.summaries import model_document, show_model, show_store, suggest_using
from yelpfe.reporting.invented import INVENTED_NOTICE

if TYPE_CHECKING:
    from yelpfe.pipeline import Run

Reviews = Annotated[int, typer.Option(help="How many to invent.")]


@command(compute=options.compute)
def demo(compute: Options, output: NewStore = "yelpfe-demo", reviews: Reviews = 20_000, seed: Seed = 0) -> Outcome:
    """Try the whole job on invented reviews."""
    print(INVENTED_NOTICE, file=sys.stderr)
    started = time.monotonic()
    ran = _ran(yelpfe.demo(output, reviews=reviews, seed=seed, **compute), time.monotonic() - started)

    def show() -> None:
        ran.show()
        say("", INVENTED_NOTICE)

    return Outcome(ran.document | {"invented": True}, show)


@command()
def generate(
    directory: Annotated[str, typer.Argument(metavar="DIR", help="The folder for the two files.")],
    reviews: Reviews = 20_000,
    seed: Seed = 0,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace files of the same names.")] = False,
) -> Outcome:
    """Write invented reviews and businesses in Yelp's 2022 layout."""
    from yelpfe.engine import Progress

    with Progress("Inventing reviews", reviews, "reviews") as progress:
        made = yelpfe.generate(directory, reviews=reviews, seed=seed, overwrite=overwrite, on_progress=progress.advance)

    def show() -> None:
        say(f"Wrote {made.reviews:,} invented reviews of {made.businesses:,} businesses to {made.directory}.")
        suggest(["run", directory, "-o", "STORE"])

    return Outcome(asdict(made), show)


@command(
    reading=options.reading,
    filters=options.filters,
    features=options.features,
    training=options.training,
    compute=options.compute,
)
def run(
    inputs: Inputs,
    output: NewStore,
    reading: Options,
    filters: Options,
    features: Options,
    training: Options,
    compute: Options,
) -> Outcome:
    """Extract features, train a model, and write the report."""
    started = time.monotonic()
    result = yelpfe.run(inputs, output, **feature_arguments(features) | reading | filters | training | compute)
    return _ran(result, time.monotonic() - started)


@command(reading=options.reading, filters=options.filters, features=options.features, compute=options.compute)
def features(
    inputs: Inputs, output: NewStore, reading: Options, filters: Options, features: Options, compute: Options
) -> Outcome:
    """Turn reviews and businesses into a store of Parquet features."""
    started = time.monotonic()
    summary = yelpfe.info(yelpfe.extract(inputs, output, **feature_arguments(features) | reading | filters | compute))
    seconds = time.monotonic() - started

    def show() -> None:
        show_store(summary, seconds)
        if summary.reviews:
            suggest(["train", short(summary.store)], ["terms", short(summary.store)])

    return Outcome(asdict(summary) | {"seconds": seconds}, show)


@command()
def info(store: StorePath) -> Outcome:
    """Show what a store holds."""
    summary = yelpfe.info(store)
    return Outcome(asdict(summary), lambda: show_store(summary))


def _ran(result: "Run", seconds: float) -> Outcome:
    summary, model = yelpfe.info(result.store), result.model
    trained = model_document(model) if model else {"not_trained_because": result.not_trained_because}
    page, no_page = result.report and result.report.path, result.not_reported_because
    reported: Options = {"report": page} | ({} if page else {"not_reported_because": no_page})

    def show() -> None:
        show_store(summary, seconds)
        say("")
        if model:
            show_model(model, summary.store)
        else:
            say(f"Training was skipped. {result.not_trained_because}")
        say("", f"Report: {short(page)}" if page else f"The report was not written. {no_page}")
        if model:
            suggest_using(model.name, summary.store, model.uses_terms)

    return Outcome(asdict(summary) | trained | reported | {"seconds": seconds}, show)
