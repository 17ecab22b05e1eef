"""Python's cycle collector, set for processes that are ours alone: the command line and local workers."""

import atexit
import gc

ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000  # Python's own 700 would walk every parsed record several times


def collect_seldom() -> None:
    """And not at exit, where a walk through all that the libraries hold takes a quarter of a second."""
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
