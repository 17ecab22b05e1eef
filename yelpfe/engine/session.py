"""Decides where a job runs, and keeps one cluster for jobs that follow one another."""

import contextlib
import os
import sys
from collections.abc import Collection, Iterator, Mapping
from contextvars import ContextVar
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypedDict, cast

from yelpfe.checks import check_count
from yelpfe.engine.needs import AMPLE_FOR_A_WORKER, Needs, WorkerFacts, as_many_as_fit, check_disk, memory_problem
from yelpfe.engine.progress import Progress
from yelpfe.engine.runner import InlineRunner, Runner, ThreadRunner
from yelpfe.errors import UsageError, YelpfeError
from yelpfe.location import PathLike
from yelpfe.units import parse_size

if TYPE_CHECKING:
    from distributed import Client

    from yelpfe.engine.dask_runner import DaskRunner

# Up to about here, one process is done before a local cluster has started.
SMALL_JOB_TASKS = 4
SMALL_JOB_BYTES = 160_000_000
ROOM_FOR_A_THREAD = AMPLE_FOR_A_WORKER // 2  # the libraries are shared


class ComputeOptions(TypedDict, total=False):
    """What every function that computes accepts. None of it changes a result."""

    workers: int | None
    memory_limit: int | str | None
    scheduler: "PathLike | Client | None"  # an address, a scheduler file or a client
    progress: bool


def compute_among(options: Mapping[str, Any], others: Collection[str]) -> ComputeOptions:
    """All but the `others`, so that a misspelled option reaches the engine, which refuses it."""
    return cast(ComputeOptions, {name: value for name, value in options.items() if name not in others})


class Engine:
    def __init__(self, options: ComputeOptions, resources: contextlib.ExitStack) -> None:
        if unknown := options.keys() - ComputeOptions.__optional_keys__:
            raise UsageError(f"Unknown option: {', '.join(sorted(unknown))}.")
        self._workers = options.get("workers")
        check_count("workers", self._workers)
        limit = options.get("memory_limit")
        self._memory_limit = None if limit is None else parse_size(limit, "--memory-limit")
        self._scheduler = options.get("scheduler") or _scheduler_in_use()
        if self._scheduler and (self._workers or self._memory_limit):
            print("--workers and --memory-limit size a local cluster, so here they don't apply.", file=sys.stderr)
        elif problem := memory_problem(self._memory_limit, threads=1):
            raise YelpfeError(f"Each worker {problem}")
        self._shows_progress = options.get("progress", True)
        self._resources = resources
        self._cluster: DaskRunner | None = None
        self._needs = Needs()

    @property
    def is_remote(self) -> bool:
        """Whether the workers are those of a cluster that someone else started."""
        return bool(self._scheduler)

    @property
    def asked_cores(self) -> int | None:
        """For a library that has threads of its own: how many the user asked for on this machine. None is all."""
        return None if self.is_remote else self._workers

    def runner(self, n_tasks: int, n_bytes: int, needs: Needs | None = None, *, in_threads: bool = False) -> Runner:
        """Where to run a job of this size, once it is known to have what it `needs`.

        A job that is as quick `in_threads` starts no local cluster, unless there is a memory limit to enforce.
        """
        self._needs = needs or Needs()
        check_disk(self._needs)
        if self._scheduler:
            return self._checked_remote_cluster(self._scheduler)
        if in_threads and n_tasks > 1 and self._cluster is None and self._memory_limit is None:
            return self._threads
        is_small = self._workers is None and n_tasks <= SMALL_JOB_TASKS and n_bytes <= SMALL_JOB_BYTES
        if self._cluster is None and n_tasks > 1 and not is_small:
            from yelpfe.engine.dask_runner import DaskRunner
            from yelpfe.engine.local import local_client

            self._cluster = DaskRunner(self._resources.enter_context(local_client(self._workers, self._memory_limit)))
        return self._cluster or InlineRunner()

    def examine(self, needs: Needs) -> tuple[str | None, list[WorkerFacts]]:
        """The preflight alone. Gives the scheduler's address, if it is not local, and the workers a job would have."""
        self.runner(0, 0, needs)
        if self._scheduler and self._cluster:
            cluster = self._cluster.client.scheduler_info(n_workers=-1)
            workers = sorted(cluster["workers"].items())
            return cluster["address"], [WorkerFacts(at, one["nthreads"], one["memory_limit"]) for at, one in workers]
        from yelpfe.engine.local import size_cluster

        n_workers, memory = size_cluster(self._workers, self._memory_limit)
        return None, [WorkerFacts(f"local {number + 1}", 1, memory) for number in range(n_workers)]

    def progress(self, title: str, total: int, unit: str = "reviews") -> Progress:
        return Progress(title, total, unit, shown=self._shows_progress)

    @cached_property
    def _threads(self) -> Runner:
        n_threads = self._workers or as_many_as_fit(ROOM_FOR_A_THREAD)
        return self._resources.enter_context(contextlib.closing(ThreadRunner(n_threads)))

    def _checked_remote_cluster(self, scheduler: "PathLike | Client") -> Runner:
        from yelpfe.engine.dask_runner import DaskRunner, scheduler_loss_explained
        from yelpfe.engine.preflight import check_cluster, check_newcomers
        from yelpfe.engine.remote import connect

        if self._cluster is None:
            client = self._resources.enter_context(connect(scheduler))
            self._resources.enter_context(scheduler_loss_explained(client.scheduler_info()["address"]))
            self._cluster = DaskRunner(client, lambda joined: check_newcomers(client, joined, self._needs))
        check_cluster(self._cluster.client, self._needs)
        return self._cluster


def _scheduler_in_use() -> "str | Client | None":
    """The caller's own client, or else the scheduler that the environment names."""
    if distributed := sys.modules.get("distributed"):
        with contextlib.suppress(ValueError):
            client: Client = distributed.default_client()
            return client
    return os.environ.get("DASK_SCHEDULER_ADDRESS")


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
