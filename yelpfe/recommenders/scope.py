"""What a view means to a recommender. Filters on places choose what may be listed; the others, what is learnt from.

So a taste formed in one city carries over to another, and one fit serves every city.
"""

from dataclasses import replace

import pyarrow as pa

from yelpfe.compiled import Array
from yelpfe.errors import YelpfeError
from yelpfe.store.filters import Filter
from yelpfe.store.view import View


def everywhere(view: View) -> View:
    """The view without its filters on places."""
    filters = (replace(one, city=(), state=(), category=(), business=()) for one in view.scan.filters)
    return View(view.location, view.manifest, tuple(one for one in filters if one != Filter()), view.pieces)


def chosen_places(view: View, business_ids: pa.Array | pa.ChunkedArray) -> Array:
    """Which of them pass the view's filters on places."""
    of_places = tuple(Filter(one.city, one.state, one.category, one.business) for one in view.scan.filters)
    chosen = replace(view.scan, filters=of_places).keeps(pa.Table.from_arrays([business_ids], ["business_id"]))
    if view.scan.filters and not chosen.any():
        raise YelpfeError("No business passes the filters, so there is nothing to recommend. Widen them.")
    return chosen


def says_where(view: View) -> bool:
    """Whether the filters take the place of a user's own area."""
    return any(one.city or one.state or one.business for one in view.scan.filters)
