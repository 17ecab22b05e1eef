"""What every Numba kernel in the package is built from."""

from yelpfe.compiled.jit import inlined, kernel
from yelpfe.compiled.machine import PADDING, count_ones, load64, prefetch, store64, trailing_zeros
from yelpfe.compiled.scratch import Array, Scratch, grown

__all__ = [
    "PADDING",
    "Array",
    "Scratch",
    "count_ones",
    "grown",
    "inlined",
    "kernel",
    "load64",
    "prefetch",
    "store64",
    "trailing_zeros",
]
