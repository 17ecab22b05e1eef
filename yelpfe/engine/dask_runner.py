"""Tasks on a `distributed` cluster."""

import time
import uuid
from collections.abc import Callable
from typing import Any, cast

from dask.task_spec import DataNode
from distributed import Client, Future

from yelpfe.engine.runner import Handle, Result, Runner

TASKS_PER_THREAD = 3  # one running, one ready on the worker, one on its way
SECONDS_BETWEEN_HEAD_COUNTS = 2.0


class DaskRunner(Runner):
    def __init__(self, client: Client) -> None:
        self._client = client
        self._threads, self._counted = 1, -float("inf")

    def submit(self, task: Callable[..., Result], *arguments: Any, urgent: bool = False) -> Handle[Result]:
        # Dask searches plain arguments for keys and tasks, and rebuilds containers. A DataNode arrives as it is.
        wrapped = [argument if isinstance(argument, Future) else DataNode(None, argument) for argument in arguments]
        key = f"{task.__name__.strip('_')}-{uuid.uuid4().hex}"
        return cast(Handle[Result], self._client.submit(task, *wrapped, key=key, priority=int(urgent)))

    def window(self) -> int:
        """Follows workers that join or leave."""
        if time.monotonic() - self._counted > SECONDS_BETWEEN_HEAD_COUNTS:
            self._threads, self._counted = sum(self._client.nthreads().values()), time.monotonic()
        return TASKS_PER_THREAD * max(self._threads, 1)

    def check(self, finished: Handle[Any]) -> None:
        future = cast(Future[Any], finished)
        if future.status != "finished" and future.exception() is not None:
            future.result()
