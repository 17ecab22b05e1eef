"""The commands that find structure without labels."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

import yelpfe
from yelpfe.cli import options
from yelpfe.cli.app import Options, Outcome, command
from yelpfe.cli.options import StorePath
from yelpfe.cli.printing import short, show_facts, show_table

if TYPE_CHECKING:
    from yelpfe.latent.clustering import Topics
    from yelpfe.latent.reduction import Reduction
    from yelpfe.latent.saved import Saved

COMPONENTS_SHOWN = 20
TERMS_SHOWN = 6
TYPICAL_SHOWN = 2

ResultName = Annotated[str, typer.Option("--name", help="The result's name in the store.")]


def _min_df(default: str) -> Any:
    return typer.Option(help="Use the terms that are in N or more of the reviews.", metavar="N", show_default=default)


@command(filters=options.filters, compute=options.compute)
def reduce(
    store: StorePath,
    filters: Options,
    compute: Options,
    components: Annotated[int, typer.Option(help="How many LSA finds.")] = 100,
    min_df: Annotated[int | None, _min_df("the lowest that keeps at most 100,000")] = None,
    then: Annotated[str | None, typer.Option(help="A second step: pca or sparse-pca.")] = None,
    then_components: Annotated[int | None, typer.Option(help="How many that leaves.", show_default="10")] = None,
    name: ResultName = "lsa",
) -> Outcome:
    """Give each review a short dense vector, by LSA and then optionally PCA."""
    steps: Options = {"min_df": min_df, "then": then, "then_components": then_components}
    view = yelpfe.open(store).select(**filters)
    reduction = yelpfe.reduce(view, components, name=name, seed=filters["seed"], **steps, **compute)
    return Outcome(reduction.to_json(), lambda: _show_reduction(reduction, components))


@command(filters=options.filters, compute=options.compute)
def topics(
    store: StorePath,
    filters: Options,
    compute: Options,
    k: Annotated[int, typer.Option("-k", help="How many topics.")] = 8,
    min_df: Annotated[int | None, _min_df("1, for up to 32 topics")] = None,
    name: ResultName = "topics",
) -> Outcome:
    """Group the reviews into topics, by k-means."""
    view = yelpfe.open(store).select(**filters)
    found = yelpfe.topics(view, k, min_df=min_df, name=name, seed=filters["seed"], **compute)
    return Outcome(found.to_json(), lambda: _show_topics(found, k))


def _show_reduction(reduction: "Reduction", n_asked: int) -> None:
    values = reduction.singular_values
    shortfall = f", as these reviews don't span {n_asked:,}" * (len(values) < n_asked)
    facts: Options = {
        "LSA components": f"{len(values):,}{shortfall}",
        "Singular values": f"{values[0]:.4g} down to {values[-1]:.4g}",
        "Then": reduction.then and f"{reduction.then}, to {len(reduction.components):,}",
        "Vectors": short(reduction.path),
    }
    show_facts(f"Reduction {reduction.name!r}", _input_of(reduction) | facts)
    rows = [
        (one.component, ", ".join(one.terms[:TERMS_SHOWN]), ", ".join(one.opposite[:TERMS_SHOWN]))
        for one in reduction.components[:COMPONENTS_SHOWN]
    ]
    title = "Top terms" if len(rows) == len(reduction.components) else f"Top terms of the first {len(rows)}"
    show_table(title, ["component", "terms", "opposite"], rows)


def _show_topics(found: "Topics", n_asked: int) -> None:
    shortfall = f", as these reviews don't fall into {n_asked:,} groups" * (len(found.topics) < n_asked)
    facts = {"Topics": f"{len(found.topics):,}{shortfall}", "Inertia": f"{found.inertia:,.1f}"}
    show_facts(f"Topics {found.name!r}", _input_of(found) | facts | {"Labels": short(found.path)})
    rows = [(one.topic, one.size, one.mean_stars or "", ", ".join(one.words)) for one in found.topics]
    show_table("Top words", ["topic", "reviews", "mean stars", "words"], rows)
    typical = [
        (one.topic, review.stars or "", review.business or "", review.snippet)
        for one in found.topics
        for review in one.typical[:TYPICAL_SHOWN]
    ]
    show_table("Typical reviews", ["topic", "stars", "business", "text"], typical)


def _input_of(result: "Saved") -> Options:
    return {
        "Reviews": f"{result.n_reviews:,}",
        "Columns": f"{result.n_columns:,}, each in {result.min_df:,} or more reviews",
    }
