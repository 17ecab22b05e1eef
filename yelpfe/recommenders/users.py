"""Users' ids, and what each has reviewed and liked."""

import bisect
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from yelpfe.compiled import Array


@dataclass(frozen=True)
class Users:
    """The ids are sorted and lie end to end, so that one is found among millions without reading them."""

    id_offsets: Array
    id_bytes: Array
    reviewed: csr_array

    @classmethod
    def of(cls, sorted_ids: pa.Array, reviewed: csr_array) -> Self:
        _, offsets, data = sorted_ids.buffers()
        return cls(np.frombuffer(offsets, np.int32, len(sorted_ids) + 1), np.frombuffer(data, np.uint8), reviewed)

    def find(self, user_id: str) -> int | None:
        wanted, users = user_id.encode(), range(len(self.id_offsets) - 1)
        user = bisect.bisect_left(users, wanted, key=self._id)
        return user if user in users and self._id(user) == wanted else None

    def _id(self, user: int) -> bytes:
        return self.id_bytes[self.id_offsets[user] : self.id_offsets[user + 1]].tobytes()


def row_of(matrix: csr_array, row: int) -> Array:
    """The columns that it has."""
    columns: Array = matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]
    return columns
