"""How many of the test rows' users and businesses a model also met in training."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from yelpfe.compiled import Array
from yelpfe.text.murmur import hash_strings
from yelpfe.text.strings import Strings


@dataclass(frozen=True)
class Overlap:
    in_test: int
    also_in_training: int | None  # None if the store no longer has just the rows that the model learned from


def keys_of(ids: pa.ChunkedArray) -> Array:
    """64 bits for each id: two million users take 16 MB, and a collision among them is unlikely (1 in 9 million)."""
    strings = Strings.from_arrow(ids)
    keys: Array = hash_strings(strings, 1).astype(np.uint64) << np.uint64(32) | hash_strings(strings, 2)
    return keys


@dataclass(frozen=True)
class IdSet:
    keys: Array = field(default_factory=lambda: np.empty(0, np.uint64))  # sorted

    @classmethod
    def of(cls, ids: pa.ChunkedArray) -> Self:
        """A missing id is nobody's."""
        return cls(np.unique(keys_of(ids.filter(pc.not_equal(ids, "")))))

    def __or__(self, other: "IdSet") -> "IdSet":
        merged = np.sort(np.concatenate([self.keys, other.keys]), kind="stable")  # two sorted runs: linear time
        return IdSet(np.delete(merged, np.flatnonzero(merged[1:] == merged[:-1])))

    def overlap_with(self, training: "IdSet | None") -> Overlap:
        shared = None if training is None else len(np.intersect1d(self.keys, training.keys, assume_unique=True))
        return Overlap(len(self.keys), shared)
