"""Where figures come from, in words that are safe to send to someone else."""

import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import urlsplit

from yelpfe.store.scan import rows_in
from yelpfe.store.view import View

BY_NAME = ("city", "state", "category", "business")


def bare_name(path: str) -> str:
    """Without its folders, or a URL's host, credentials and query."""
    if "://" in path:
        path = urlsplit(path).path.rpartition("@")[2]
    return re.split(r"[/\\]", path)[-1] or "unnamed"


def is_cut(view: View) -> bool:
    """Whether it leaves out whole parts, as `last_append` does."""
    return rows_in(view.pieces) < view.manifest.reviews


def filters_of(view: View) -> str:
    return described(view.stamp["filters"], is_cut(view))


def scope_of(view: View, n_reviews: int) -> str:
    """Which reviews a report covers. Empty if they are all that the input had."""
    sentences = []
    if not view.is_whole:
        of_store = f"{n_reviews:,} of the store's {view.manifest.reviews:,} reviews"
        sentences.append(f"Filtered to {of_store}: {filters_of(view)}.")
    if of_runs := dict.fromkeys(described([run.recipe.filters]) for run in view.manifest.runs if run.recipe.filters):
        sentences.append(f"The store was made with filters: {', and then '.join(of_runs)}.")
    return " ".join(sentences)


def described(filters: Iterable[Mapping[str, Any]], is_of_append: bool = False) -> str:
    """Of filters as JSON. Empty if there are none."""
    conditions = [_condition(name, one) for one in filters for name in one if name != "seed"]
    return "; ".join(conditions + ["one append"] * is_of_append)


def _condition(name: str, conditions: Mapping[str, Any]) -> str:
    value = conditions[name]
    if name in BY_NAME:
        return f"{name} {' or '.join(value)}"
    if name == "sample":
        return f"a random {100 * value:g}% (seed {conditions.get('seed', 0)})"
    if name == "training_rows_of":
        return f"training rows of the split by {value['by']}"
    return f"{name} {value.removesuffix(' 00:00:00')}"


def other_rows(filters: str) -> str:
    """The caveat for a saved model or result whose filters are not the report's."""
    reviews = f"other reviews ({filters})" if filters else "the whole store"
    return f"These figures are of {reviews}, not of the reviews that this report covers."
