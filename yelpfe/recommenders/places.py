"""The businesses that can be recommended, and which of them lie in someone's area."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from yelpfe.compiled import Array
from yelpfe.store.filters import fold_city
from yelpfe.store.view import View

NOWHERE = 0  # the number of an unknown city or state
TRIP_SHARE = 0.2  # a state with fewer reviews than this, beside someone's main state, was only a trip
NEARBY_KM = 40
EARTH_RADIUS_KM = 6371


def records_of(view: View, business_ids: pa.Array, columns: list[str]) -> pa.Table:
    """A row for each id: its first record, or nulls."""
    records = view.all_businesses(["business_id", *columns])
    return records.select(columns).take(pc.index_in(business_ids, records["business_id"].combine_chunks()))


@dataclass(frozen=True)
class Places:
    table: pa.Table  # business_id, name, city, state
    is_open: Array  # unless its record says otherwise
    cities: Array
    states: Array
    positions: Array  # unit vectors from the centre of the Earth, or NaN

    @classmethod
    def of(cls, view: View, business_ids: pa.Array) -> Self:
        records = records_of(view, business_ids, ["name", "city", "state", "is_open", "latitude", "longitude"])
        cities, states = (_folded(records[name]) for name in ("city", "state"))
        latitude, longitude = (np.radians(records[name].to_numpy()) for name in ("latitude", "longitude"))
        return cls(
            records.select(["name", "city", "state"]).add_column(0, "business_id", business_ids),
            records["is_open"].fill_null(1).to_numpy() != 0,
            _numbered([f"{city},{state}" if city else "" for city, state in zip(cities, states, strict=True)]),
            _numbered(states),
            np.c_[np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)],
        )

    def find(self, business_id: str) -> int | None:
        place: int = pc.index(self.table["business_id"], business_id).as_py()
        return None if place < 0 else place

    def label(self, place: int) -> str:
        return str(self.table["name"][place].as_py() or self.table["business_id"][place].as_py())

    def candidates(self, known: Array, chosen: Array, top: int, *, is_local: bool) -> Array:
        """Which of the `chosen` may be listed for someone who has been to the `known` places."""
        allowed: Array = chosen & self.is_open
        allowed[known] = False
        haunts = self._haunts(known)
        if not is_local or not len(haunts):
            return allowed
        in_area: Array = allowed & np.isin(self.cities, self.cities[haunts], kind="table")
        return in_area if np.count_nonzero(in_area) >= top else in_area | (allowed & self._near(haunts))

    def _haunts(self, known: Array) -> Array:
        located = known[self.cities[known] != NOWHERE]
        in_same_state = np.bincount(self.states[located])[self.states[located]]
        haunts: Array = located[in_same_state >= TRIP_SHARE * in_same_state.max(initial=0)]
        return haunts

    def _near(self, haunts: Array) -> Array:
        is_near = np.zeros(len(self.cities), bool)
        for position in self.positions[haunts]:
            is_near |= self.positions @ position >= np.cos(NEARBY_KM / EARTH_RADIUS_KM)
        return is_near


def _folded(names: pa.ChunkedArray) -> list[str]:
    folded = {name: fold_city(name or "") for name in pc.unique(names).to_pylist()}
    return [folded[name] for name in names.to_pylist()]


def _numbered(names: list[str]) -> Array:
    numbers = {"": NOWHERE}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int32)
