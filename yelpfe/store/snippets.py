"""A few reviews as people are shown them: with a snippet of the text, and the name of the business."""

import itertools
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from yelpfe.engine import Runner
from yelpfe.store.filters import is_in
from yelpfe.store.scan import Piece, Scan

if TYPE_CHECKING:
    from yelpfe.store.view import View

SNIPPET_CHARACTERS = 200


@dataclass(frozen=True)
class Snippet:
    review_id: str
    business_id: str | None
    business: str | None  # its name
    stars: int | None
    snippet: str


def read_snippets(runner: Runner, view: "View", places: Iterable[tuple[int, int]]) -> list[Snippet]:
    """A place is the number of one of the view's pieces, and of a row among those that pass the view's filters."""
    places = list(places)
    by_piece = [list(group) for _, group in itertools.groupby(sorted(set(places)), lambda place: place[0])]
    wanted = [(view.pieces[group[0][0]], [row for _, row in group]) for group in by_piece]
    found = [review for _, reviews in runner.map(_read_rows, wanted, view.scan) for review in reviews]
    names = business_names(view, {review["business_id"] for review in found})
    snippets = [Snippet(business=names.get(review["business_id"]), **review) for review in found]
    by_place = dict(zip(itertools.chain(*by_piece), snippets, strict=True))
    return [by_place[place] for place in places]


def business_names(view: "View", ids: Iterable[str | None]) -> dict[str | None, str]:
    businesses = view.all_businesses(["business_id", "name"])
    known = businesses.filter(is_in(businesses["business_id"], pa.array(list(ids), pa.string())))
    return dict(zip(*known.to_pydict().values(), strict=True))


def snippet_of(text: str) -> str:
    """On one line, and cut between words where it has any."""
    head = " ".join(text.split())[: SNIPPET_CHARACTERS + 1]
    return head if len(head) <= SNIPPET_CHARACTERS else textwrap.wrap(head, SNIPPET_CHARACTERS - 1)[0] + "…"


def _read_rows(wanted: tuple[Piece, list[int]], scan: Scan) -> list[dict[str, Any]]:
    piece, rows = wanted
    table = scan.read(piece, ["review_id", "business_id", "stars", "text"])
    reviews: list[dict[str, Any]] = [table.slice(row, 1).to_pylist()[0] for row in rows]
    for review in reviews:
        review["snippet"] = snippet_of(review.pop("text") or "")
    return reviews
