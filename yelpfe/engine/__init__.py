"""Runs blocks of work on Dask and sums what they return. Only this package imports `distributed`."""

from yelpfe.engine.needs import Needs, WorkerFacts
from yelpfe.engine.progress import Progress
from yelpfe.engine.runner import Handle, Runner, stop_if_abandoned
from yelpfe.engine.session import ComputeOptions, Engine, compute_among, open_engine

__all__ = [
    "ComputeOptions",
    "Engine",
    "Handle",
    "Needs",
    "Progress",
    "Runner",
    "WorkerFacts",
    "compute_among",
    "open_engine",
    "stop_if_abandoned",
]
