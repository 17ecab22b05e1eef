"""The command that breaks a model's test scores down."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

import yelpfe
from yelpfe.cli import options
from yelpfe.cli.app import Options, Outcome, command
from yelpfe.cli.options import ModelName, StorePath
from yelpfe.cli.printing import percent, say, show_facts, show_table
from yelpfe.cli.summaries import show_scores

if TYPE_CHECKING:
    from yelpfe.models.breakdown import Group
    from yelpfe.models.evaluation import Evaluation
    from yelpfe.models.overlap import Overlap

GROUPS_SHOWN = 30


@command(filters=options.filters, compute=options.compute)
def evaluate(
    store: StorePath,
    filters: Options,
    compute: Options,
    by: Annotated[list[str] | None, typer.Option(metavar="NAME,...", help="city, state, category or year.")] = None,
    name: ModelName = "default",
) -> Outcome:
    """Show a model's test scores for each city, year or category, with confidence intervals."""
    result = yelpfe.evaluate(yelpfe.open(store).select(**filters), by=by, name=name, **compute)
    shared = {"users": asdict(result.users), "businesses": asdict(result.businesses)}
    groups = [{"by": group.by, "value": group.value} | _scores(group) for group in result.groups]
    return Outcome(_scores(result.overall) | shared | {"groups": groups}, lambda: _show(result))


def _scores(group: "Group") -> Options:
    return asdict(group.scores) | {"accuracy_low": group.accuracy_low, "accuracy_high": group.accuracy_high}


def _show(result: "Evaluation") -> None:
    facts: dict[str, object] = {
        "Accuracy": f"{_interval(result.overall)}, with 95% confidence",
        "Users": _shared(result.users),
        "Businesses": _shared(result.businesses),
    }
    show_facts("The test rows", facts)
    show_scores(result.overall.scores, f"Scores on {result.overall.scores.test_rows:,} test rows")
    for by in dict.fromkeys(group.by for group in result.groups):
        groups = [group for group in result.groups if group.by == by]
        header = [by, "test rows", "accuracy", "95% interval", "baseline", "macro F1"]
        show_table(f"By {by}", header, map(_row, groups[:GROUPS_SHOWN]))
        if len(groups) > GROUPS_SHOWN:
            say(f"  ... and {len(groups) - GROUPS_SHOWN:,} more, which --json lists.")


def _row(group: "Group") -> list[object]:
    scores, name = group.scores, "(none)" if group.value is None else str(group.value)
    accuracy, baseline, f1 = map(percent, (scores.accuracy, scores.baseline_accuracy, scores.macro_f1))
    return [name, scores.test_rows, accuracy, _interval(group), baseline, f1]


def _interval(group: "Group") -> str:
    return f"{percent(group.accuracy_low)} to {percent(group.accuracy_high)}"


def _shared(overlap: "Overlap") -> str:
    if overlap.also_in_training is None:
        return f"{overlap.in_test:,}; the store's rows are no longer those that the model was trained on"
    return f"{overlap.in_test:,}, of which {overlap.also_in_training:,} were also in training"
