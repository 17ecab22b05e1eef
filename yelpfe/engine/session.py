"""Decides where a job runs, and keeps one cluster for jobs that follow one another."""

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar
from typing import TypedDict

from yelpfe.engine.progress import Progress
from yelpfe.engine.runner import InlineRunner, Runner
from yelpfe.errors import UsageError
from yelpfe.units import parse_size

# Up to about here, one process is done before a local cluster has started.
SMALL_JOB_TASKS = 4
SMALL_JOB_BYTES = 160_000_000


class ComputeOptions(TypedDict, total=False):
    """What every function that computes accepts. None of it changes a result."""

    workers: int | None
    memory_limit: int | str | None
    progress: bool


class Engine:
    def __init__(self, options: ComputeOptions, resources: contextlib.ExitStack) -> None:
        if unknown := options.keys() - ComputeOptions.__optional_keys__:
            raise UsageError(f"Unknown option: {', '.join(sorted(unknown))}.")
        self._workers = options.get("workers")
        if self._workers is not None and self._workers < 1:
            raise UsageError(f"--workers must be 1 or more, not {self._workers}.")
        limit = options.get("memory_limit")
        self._memory_limit = None if limit is None else parse_size(limit, "--memory-limit")
        self._shows_progress = options.get("progress", True)
        self._resources = resources
        self._cluster: Runner | None = None

    def runner(self, n_tasks: int, n_bytes: int) -> Runner:
        """Where to run a job of this size. The cluster starts when first needed."""
        is_small = self._workers is None and n_tasks <= SMALL_JOB_TASKS and n_bytes <= SMALL_JOB_BYTES
        if self._cluster is None and n_tasks > 1 and not is_small:
            from yelpfe.engine.dask_runner import DaskRunner
            from yelpfe.engine.local import local_client

            self._cluster = DaskRunner(self._resources.enter_context(local_client(self._workers, self._memory_limit)))
        return self._cluster or InlineRunner()

    def progress(self, title: str, total: int, unit: str = "reviews") -> Progress:
        return Progress(title, total, unit, shown=self._shows_progress)


_open: ContextVar[Engine | None] = ContextVar("engine", default=None)


@contextlib.contextmanager
def open_engine(options: ComputeOptions) -> Iterator[Engine]:
    """A job started inside another, with no options of its own, shares the outer one's engine."""
    if not options and (outer := _open.get()):
        yield outer
        return
    with contextlib.ExitStack() as resources:
        engine = Engine(options, resources)
        resources.callback(_open.reset, _open.set(engine))
        yield engine
