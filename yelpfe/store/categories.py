"""Two groups of businesses, each named by its categories."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from yelpfe.arrow import whole
from yelpfe.business.categories import split_categories
from yelpfe.compiled import Array
from yelpfe.errors import UsageError
from yelpfe.store.filters import has_name


def category_names(names: str | Iterable[str]) -> tuple[str, ...]:
    """Of `"Italian,Steakhouses"`, or of several such. `Beer, Wine & Spirits` and its like stay whole."""
    joined = [names] if isinstance(names, str) else list(names)
    return tuple(dict.fromkeys(split_categories(pa.chunked_array([joined], pa.string())).flatten().to_pylist()))


def in_categories(businesses: pa.Table, names: str | Iterable[str], option: str = "--group") -> Array:
    """For each business, whether it has any of these categories. Names are matched as the filters match them."""
    if not (wanted := category_names(names)):
        raise UsageError(f"{option} needs one or more categories, such as Italian,Steakhouses.")
    return has_name(whole(businesses["categories"]), wanted, "category", option)


def category_groups(businesses: pa.Table, group: str | Iterable[str], against: str | Iterable[str]) -> Array:
    """For each business: 1 if it is in `group` alone, 0 if in `against` alone, and -1 if in neither or both."""
    in_group, in_against = in_categories(businesses, group), in_categories(businesses, against, "--against")
    return np.where(in_group == in_against, -1, in_group).astype(np.int8)
