"""What every Numba kernel in the package is built from."""

from yelpfe.compiled.jit import inlined, kernel
from yelpfe.compiled.machine import PADDING, load64, store64, trailing_zeros
from yelpfe.compiled.scratch import Array, Scratch, grown

__all__ = ["PADDING", "Array", "Scratch", "grown", "inlined", "kernel", "load64", "store64", "trailing_zeros"]
