"""The commands that rank columns: `hours` and `correlate`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

import yelpfe
from yelpfe.cli import options
from yelpfe.cli.app import Options, Outcome, command
from yelpfe.cli.options import StorePath
from yelpfe.cli.printing import percent, say, short, show_facts, show_table

if TYPE_CHECKING:
    from yelpfe.studies.correlations import Correlations
    from yelpfe.studies.hours import HoursStudy
    from yelpfe.studies.ranking import Ranking

_GROUP = typer.Option(metavar="CATEGORIES", help="One group, such as Italian,Steakhouses.")
_AGAINST = typer.Option(metavar="CATEGORIES", help="The other, such as Burgers,Pizza.")
RedundantFrom = Annotated[float, typer.Option(metavar="R", help="Two columns this correlated count as redundant.")]


@command(filters=options.filters, compute=options.compute)
def hours(
    store: StorePath,
    group: Annotated[list[str], _GROUP],
    against: Annotated[list[str], _AGAINST],
    filters: Options,
    compute: Options,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="FILE", help="For the chart: .png, .svg or .pdf.")
    ] = None,
    redundant_from: RedundantFrom = 0.9,
) -> Outcome:
    """Compare the opening hours of two groups of categories."""
    view = yelpfe.open(store).select(**filters)
    study = yelpfe.hours(
        view, group, against, output=output, redundant_from=redundant_from, seed=filters["seed"], **compute
    )
    return Outcome(asdict(study), lambda: _show_hours(study))


@command(filters=options.filters, compute=options.compute)
def correlate(
    store: StorePath,
    filters: Options,
    compute: Options,
    target: Annotated[str, typer.Option(help="Any target of `train`, or any column of numbers.")] = "stars",
    group: Annotated[list[str] | None, _GROUP] = None,
    against: Annotated[list[str] | None, _AGAINST] = None,
    redundant_from: RedundantFrom = 0.9,
) -> Outcome:
    """Rank the review statistics by their correlation with a target, and name the redundant ones."""
    view = yelpfe.open(store).select(**filters)
    found = yelpfe.correlate(view, target, group=group, against=against, redundant_from=redundant_from, **compute)
    return Outcome(asdict(found), lambda: _show_correlations(found))


def _show_hours(study: "HoursStudy") -> None:
    group, against = " or ".join(study.group), " or ".join(study.against)
    counts = {
        group: study.n_group,
        against: study.n_against,
        "of those, without hours": study.n_without_hours,
        "in both, and left out": study.n_in_both,
    }
    show_facts("Businesses", {name: f"{count:,}" for name, count in counts.items()})
    _show_ranking(study, f"Correlation with being {group}", "r", "businesses")
    say("")
    if scores := study.classifier:
        facts: dict[str, object] = {
            "accuracy": f"{percent(scores.accuracy)} (always the larger group: {percent(scores.baseline_accuracy)})",
            "balanced accuracy": f"{percent(scores.balanced_accuracy)} (guessing: 50.0%)",
            "ROC AUC": f"{scores.roc_auc:.3f} (guessing: 0.500)",
        }
        show_facts(f"A forest on hours alone, cross-validated on {scores.n_businesses:,} businesses", facts)
    else:
        say("A group has too few businesses with hours to score a classifier.")
    say("", f"Chart: {short(study.chart)}")


def _show_correlations(found: "Correlations") -> None:
    subject = found.target if found.positive is None else f"{found.target} being {found.positive}"
    _show_ranking(found, f"Correlation with {subject}", found.measure, "reviews")


def _show_ranking(ranking: "Ranking", title: str, measure: str, unit: str) -> None:
    repeats = {pair.weaker: pair.stronger for pair in reversed(ranking.redundant) if pair.stronger in ranking.kept}
    rows = [
        (name, r, ranking.counts[name], f"no: repeats {repeats[name]}" if name in repeats else "yes")
        for name, r in ranking.correlations.items()
        if r is not None
    ]
    show_table(title, ["column", measure, unit, "keep"], rows)
    if constant := [name for name, r in ranking.correlations.items() if r is None]:
        say(f"No variation to correlate: {', '.join(constant)}")
    if ranking.redundant:
        pairs = [(pair.stronger, pair.weaker, pair.r) for pair in ranking.redundant]
        show_table("Redundant pairs (--json has the whole matrix)", ["stronger", "weaker", "r"], pairs)
