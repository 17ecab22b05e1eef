"""Tasks on a `distributed` cluster."""

import contextlib
import gc
import sys
import time
import uuid
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import CancelledError
from typing import Any, cast

import dask
import psutil
from dask.task_spec import DataNode
from distributed import Client, Future, KilledWorker, get_worker, secede
from distributed.client import ClosedClientError, FutureCancelledError
from distributed.comm.core import CommClosedError

from yelpfe.engine.needs import AMPLE_FOR_A_WORKER
from yelpfe.engine.runner import Handle, Result, Runner
from yelpfe.errors import SetbackError
from yelpfe.memory import release_spare_memory
from yelpfe.units import format_size

TASKS_PER_THREAD = 3  # one running, one ready on the worker, one on its way
SECONDS_BETWEEN_HEAD_COUNTS = 2.0
CROWDED = 0.7
RETRIES = 2  # a task fails if its worker loses the store for a while


class DaskRunner(Runner):
    """`vet` is given the addresses of workers that join while a job runs."""

    def __init__(self, client: Client, vet: Callable[[Collection[str]], None] = lambda workers: None) -> None:
        self.client, self._vet = client, vet
        self._threads: dict[str, int] = client.nthreads()
        self._counted = time.monotonic()
        self._subjects: dict[str, str] = {}

    def submit(self, task: Callable[..., Result], *arguments: Any, urgent: bool = False) -> Handle[Result]:
        return self._submit(task.__name__, _tidily, (task, *arguments), urgent, RETRIES)

    def share(self, value: Result) -> Handle[Result]:
        """Dask warns of a large task and suggests scattering, but scattered data would die with its worker."""
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1PB"}):
            return super().share(value)

    def start(self, task: Callable[..., Result], *arguments: Any) -> Handle[Result]:
        return self._submit(task.__name__, _beside_the_others, (task, *arguments), urgent=True, retries=0)

    def _submit(
        self, name: str, task: Callable[..., Any], arguments: tuple[Any, ...], urgent: bool, retries: int
    ) -> Handle[Any]:
        # Dask searches plain arguments for keys and tasks, and rebuilds containers. A DataNode arrives as it is.
        wrapped = [argument if isinstance(argument, Future) else DataNode(None, argument) for argument in arguments]
        key = f"{name.strip('_')}-{uuid.uuid4().hex}"
        self._subjects[key] = _subject(arguments) or f"the step {name.strip('_')}"
        return cast(Handle[Any], self.client.submit(task, *wrapped, key=key, priority=int(urgent), retries=retries))

    def window(self) -> int:
        self.keep_watch()
        return TASKS_PER_THREAD * max(sum(self._threads.values()), 1)

    def keep_watch(self) -> None:
        """Follows workers that join or leave."""
        if time.monotonic() - self._counted < SECONDS_BETWEEN_HEAD_COUNTS:
            return
        try:
            before, self._threads = self._threads, self.client.nthreads()
        except (OSError, AttributeError) as error:  # a client that is reconnecting has None for a scheduler
            raise CommClosedError from error
        if joined := self._threads.keys() - before.keys():
            self._vet(joined)
        if before and not self._threads:
            print("No worker is left. The job goes on when one joins.", file=sys.stderr, flush=True)
        self._counted = time.monotonic()

    def check(self, finished: Handle[Any]) -> None:
        future = cast(Future[Any], finished)
        while future.status != "finished":
            try:
                error = future.exception(timeout=1)
            except TimeoutError:
                self.keep_watch()
                continue
            if isinstance(error, KilledWorker):
                raise self._explain(error) from error
            if error is not None or future.cancelled():
                future.result()

    def _explain(self, death: KilledWorker) -> SetbackError:
        return SetbackError(
            f"{death.allowed_failures + 1} workers in a row died on {self._subjects.get(str(death.task), death.task)}, "
            f"the last at {death.last_worker.address}. The likely cause is too little memory: the default settings "
            f"need up to {format_size(AMPLE_FOR_A_WORKER)} for a worker of one thread. Raise --memory-limit, give "
            "each worker fewer threads, or lower --hash-bits or --block-size. Finished blocks are kept."
        )


@contextlib.contextmanager
def scheduler_loss_explained(address: str) -> Iterator[None]:
    try:
        yield
    except (CancelledError, FutureCancelledError, ClosedClientError, CommClosedError) as error:
        raise SetbackError(
            f"Lost the scheduler at {address}. Start it again, then run the same command: finished blocks are kept."
        ) from error


def _tidily(task: Callable[..., Result], *arguments: Any) -> Result:
    """Memory that a task freed is quick to use again, so it is handed back only when the worker nears its limit."""
    result = task(*arguments)
    gc.collect(1)  # the young objects only: a few in a cycle may hold large arrays
    limit = get_worker().memory_manager.memory_limit
    if limit and psutil.Process().memory_info().rss > CROWDED * limit:
        release_spare_memory()
    return result


def _beside_the_others(task: Callable[..., Result], *arguments: Any) -> Result:
    secede()
    return task(*arguments)


def _subject(arguments: Any) -> str | None:
    """What a task works on: its first argument, or the first thing inside that, if it can describe itself."""
    while type(arguments) in (list, tuple) and arguments:
        arguments = next(
            (argument for argument in arguments if not callable(argument) and type(argument) is not int), None
        )
    describes_itself = "__str__" in vars(type(arguments)) and not isinstance(arguments, Future)
    return str(arguments) if describes_itself else None
