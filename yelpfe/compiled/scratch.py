"""Working arrays that are kept between calls."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array: TypeAlias = NDArray[Any]


class Scratch:
    """Named buffers for one thread. Fresh ones would cost more in page faults than the kernels take to fill them."""

    def __init__(self) -> None:
        self._buffers: dict[str, Array] = {}

    def take(self, name: str, size: int, dtype: DTypeLike) -> Array:
        """An uninitialised array, valid until `name` is next asked for."""
        if name not in self._buffers or len(self._buffers[name]) < size:
            self._buffers[name] = np.empty(size + size // 8, dtype)
        return self._buffers[name][:size]

    def fill(self, name: str, guess: int, dtype: DTypeLike, write: Callable[[Array], int]) -> Array:
        """Output of unknown size: `write` returns the room it needs, and is called again if it had less."""
        buffer = self.take(name, guess, dtype)
        while (needed := write(buffer)) > len(buffer):
            buffer = self.take(name, needed, dtype)
        return buffer[:needed]


def grown(array: Array, rows: int) -> Array:
    """`array` if it has `rows` rows, else a longer copy that ends in zeros."""
    if len(array) >= rows:
        return array
    longer = np.zeros((max(rows, 2 * len(array)), *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer
