"""A fitted recommender in `derived/`: a file for each array, mapped when it is read."""

import sys
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from yelpfe.errors import YelpfeError
from yelpfe.recommenders.recommender import Recommender
from yelpfe.store.derived import Derived, Draft, deriving, find_derived
from yelpfe.store.view import View

COMMAND = "recommend"
RECIPE = 1  # raise it with any change to what is fitted, so that older results are refitted
SPARSE_ARRAYS = ("data", "indices", "indptr", "shape")


def load(view: View, seed: int) -> Recommender | None:
    """None unless a whole one was saved for these very rows and this seed."""
    try:
        saved = find_derived(view.location, _name(view))
        if saved is None or not saved.is_of_view(view) or saved.details != _details(seed):
            return None
        recommender: Recommender = _read(saved, "", Recommender)
    except YelpfeError:
        return None
    return recommender


def save(recommender: Recommender, view: View, seed: int) -> None:
    """A store that is read-only, or that another job is writing to, still gets its answer."""
    try:
        with deriving(view, COMMAND, _name(view)) as (draft, commit):
            _write(draft, "", recommender)
            commit(_details(seed))
    except (OSError, YelpfeError) as error:
        print(f"The recommender could not be saved, so the next call will fit it again. {error}", file=sys.stderr)


def _name(view: View) -> str:
    """Trying a filter does not cost the fit of the whole store, and trying many does not fill the disk."""
    return COMMAND if view.is_whole else f"{COMMAND}-filtered"


def _details(seed: int) -> dict[str, Any]:
    return {"recipe": RECIPE, "seed": seed}


def _write(draft: Draft, name: str, value: Any) -> None:
    if is_dataclass(value):
        for field in fields(value):
            _write(draft, _within(name, field.name), getattr(value, field.name))
    elif isinstance(value, csr_array):
        for part in SPARSE_ARRAYS:
            draft.save_array(_within(name, part), np.asarray(getattr(value, part)))
    elif isinstance(value, pa.Table):
        draft.save_table(name, value)
    else:
        draft.save_array(name, value)


def _read(saved: Derived, name: str, kind: Any) -> Any:
    if kind is csr_array:
        *arrays, shape = (saved.array(_within(name, part)) for part in SPARSE_ARRAYS)
        return csr_array(tuple(arrays), tuple(shape))
    if kind is pa.Table:
        return saved.table(name)
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(*(_read(saved, _within(name, field.name), field.type) for field in fields(kind)))
    return saved.array(name)


def _within(name: str, part: str) -> str:
    return f"{name}.{part}" if name else part
