"""The command that recommends places."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

import yelpfe
from yelpfe.cli import options
from yelpfe.cli.app import Options, Outcome, command
from yelpfe.cli.options import StorePath
from yelpfe.cli.printing import say, show_table

if TYPE_CHECKING:
    from yelpfe.recommenders.answers import Recommendations
    from yelpfe.recommenders.evaluation import Evaluation


@command(filters=options.filters, compute=options.compute)
def recommend(
    store: StorePath,
    filters: Options,
    compute: Options,
    user: Annotated[str | None, typer.Option(help="Places for this user.", metavar="ID")] = None,
    like: Annotated[str | None, typer.Option(help="Or places like this business.", metavar="ID")] = None,
    evaluate: Annotated[bool, typer.Option("--evaluate", help="Or score every method on held-out reviews.")] = False,
    method: Annotated[str, typer.Option(help="popular, content, neighbours, als or blend.")] = "blend",
    top: Annotated[int, typer.Option(help="How many.")] = 10,
) -> Outcome:
    """Recommend places to a user, or find those most like a business."""
    asked: Options = {"like": like, "evaluate": evaluate, "method": method, "top": top, "seed": filters["seed"]}
    result = yelpfe.recommend(yelpfe.open(store).select(**filters), user, **asked, **compute)
    if isinstance(result, list):
        title = f"For {user}" if user else f"Most like {like}"
        return Outcome({"results": result.to_dicts(), "note": result.note}, lambda: _show_places(title, result))
    return Outcome(asdict(result), lambda: _show_evaluation(result))


def _show_places(title: str, places: "Recommendations") -> None:
    rows = [(one.score, one.name or "", one.city or "", one.business_id, one.method, one.reason) for one in places]
    if places.note:
        say(places.note)
    if rows:
        show_table(title, ["score", "name", "city", "business", "method", "reason"], rows)
    else:
        say("There is no open place left to list here. Look elsewhere with --city or --state, or widen the filters.")


def _show_evaluation(evaluation: "Evaluation") -> None:
    users = f"{evaluation.users:,} users"
    if evaluation.users < evaluation.eligible_users:
        users = f"a random {evaluation.users:,} of {evaluation.eligible_users:,} users"
    rows = [
        (
            f"{name} (default)" if name == evaluation.default else name,
            f"{one.recall_at_20:.4f}",
            f"{one.ndcg_at_20:.4f}",
        )
        for name, one in evaluation.methods.items()
    ]
    show_table(f"Finding the place of the latest review, for {users}", ["method", "Recall@20", "NDCG@20"], rows)
    say(*(one.note for one in evaluation.methods.values() if one.note))
