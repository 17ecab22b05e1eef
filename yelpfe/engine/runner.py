"""Maps and tree sums, written once for a cluster and for the calling process."""

import queue
import threading
from abc import ABC, abstractmethod
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import Any, Generic, Protocol, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Value_co = TypeVar("Value_co", covariant=True)

FAN_IN = 4

_this_thread = threading.local()


class Handle(Protocol[Value_co]):
    """A task's result, left where it was computed. As an argument of another task it stands for that result."""

    def result(self) -> Value_co: ...

    def done(self) -> bool: ...

    def add_done_callback(self, callback: Callable[[Any], None], /) -> None: ...


class Runner(ABC):
    """Tasks are sent a few at a time, so neither the scheduler's load nor the sums held grow with the job."""

    shares_memory = False  # whether tasks run in the calling process

    @abstractmethod
    def submit(self, task: Callable[..., Result], *arguments: Any, urgent: bool = False) -> Handle[Result]: ...

    @abstractmethod
    def start(self, task: Callable[..., Result], *arguments: Any) -> Handle[Result]:
        """Run a long producer beside the other tasks, without taking a worker's slot from them."""

    @abstractmethod
    def window(self) -> int:
        """How many tasks to have under way."""

    @abstractmethod
    def check(self, finished: Handle[Any]) -> None:
        """Raise the task's error, if it had one, without fetching its result."""

    def keep_watch(self) -> None:  # noqa: B027 (optional)
        """Called now and then while waiting."""

    def fetch(self, handle: Handle[Result]) -> Result:
        self.check(handle)
        return handle.result()

    def share(self, value: Result) -> Handle[Result]:
        """For a large argument of many tasks, which then travels once to each worker instead of with every task."""
        return self.submit(_itself, value, urgent=True)

    def call(self, task: Callable[..., Result], *arguments: Any) -> Result:
        return self.fetch(self.submit(task, *arguments))

    def map(self, task: Callable[..., Result], items: Iterable[Item], *shared: Any) -> Iterator[tuple[Item, Result]]:
        """Each item with `task(item, *shared)`, in order. For results that are small."""
        under_way: deque[tuple[Item, Handle[Result]]] = deque()
        for item in items:
            under_way.append((item, self.submit(task, item, *shared)))
            while len(under_way) >= self.window():
                oldest, handle = under_way.popleft()
                yield oldest, self.fetch(handle)
        for item, handle in under_way:
            yield item, self.fetch(handle)

    def as_finished(
        self, task: Callable[..., Result], items: Iterable[Item], *shared: Any
    ) -> Iterator[tuple[Item, Handle[Result]]]:
        """Each item with the handle of `task(item, *shared)`, in the order in which they finish."""
        finished: queue.SimpleQueue[int] = queue.SimpleQueue()
        under_way: dict[int, tuple[Item, Handle[Result]]] = {}

        def next_finished() -> tuple[Item, Handle[Result]]:
            item, handle = under_way.pop(self._wait_for(finished))
            self.check(handle)
            return item, handle

        for number, item in enumerate(items):
            under_way[number] = item, self.submit(task, item, *shared)
            under_way[number][1].add_done_callback(lambda _, number=number: finished.put(number))  # type: ignore[misc]
            while len(under_way) >= self.window() or not finished.empty():
                yield next_finished()
        while under_way:
            yield next_finished()

    def fold(
        self,
        task: Callable[..., Result],
        items: Iterable[Item],
        *shared: Any,
        add: Callable[..., Result],
        on_done: Callable[[Item], None],
    ) -> Handle[Result]:
        """`add` up `task(item, *shared)` over the items. The order varies, so `add` must be exact: integers."""
        tree = TreeSum(self, add)
        for item, handle in self.as_finished(task, items, *shared):
            tree.include(handle)
            on_done(item)
        return tree.total()

    def _wait_for(self, finished: "queue.SimpleQueue[int]") -> int:
        while True:
            try:
                return finished.get(timeout=0.5)  # on Windows, Ctrl-C can't break a wait that has no timeout
            except queue.Empty:
                self.keep_watch()


class TreeSum(Generic[Result]):
    """Adds results as they come, like the digits of a counter: fewer than FAN_IN wait at each level."""

    def __init__(self, runner: Runner, add: Callable[..., Result]) -> None:
        self._runner, self._add = runner, add
        self._levels: defaultdict[int, list[Handle[Result]]] = defaultdict(list)

    def include(self, handle: Handle[Result], level: int = 0) -> None:
        self._levels[level].append(handle)
        if len(self._levels[level]) == FAN_IN:
            self.include(self._runner.submit(self._add, *self._levels.pop(level), urgent=True), level + 1)

    def total(self) -> Handle[Result]:
        waiting = [handle for level in self._levels.values() for handle in level]
        return waiting[0] if len(waiting) == 1 else self._runner.submit(self._add, *waiting, urgent=True)


class InlineRunner(Runner):
    """Runs each task at once, in the calling process: small jobs finish before a cluster would have started."""

    shares_memory = True

    def submit(self, task: Callable[..., Result], *arguments: Any, urgent: bool = False) -> Handle[Result]:
        handle: Future[Result] = Future()
        handle.set_result(task(*map(_resolved, arguments)))
        return handle

    def start(self, task: Callable[..., Result], *arguments: Any) -> Handle[Result]:
        return in_background(lambda: task(*map(_resolved, arguments)))

    def window(self) -> int:
        return 1

    def check(self, finished: Handle[Any]) -> None:
        finished.result()


class ThreadRunner(InlineRunner):
    """For tasks that seldom hold the GIL: threads start at once, and nothing is copied between them."""

    def __init__(self, n_threads: int) -> None:
        self._n_threads, self._closed = n_threads, threading.Event()
        self._pool = ThreadPoolExecutor(n_threads, initializer=setattr, initargs=(_this_thread, "closed", self._closed))

    def close(self) -> None:
        """Waits for the tasks that have begun, until they end or `stop_if_abandoned`."""
        self._closed.set()
        self._pool.shutdown(cancel_futures=True)

    def submit(self, task: Callable[..., Result], *arguments: Any, urgent: bool = False) -> Handle[Result]:
        """Tasks start in order, so one never waits for an argument that has no thread."""
        return self._pool.submit(lambda: task(*map(_resolved, arguments)))

    def window(self) -> int:
        return 2 * self._n_threads


def stop_if_abandoned() -> None:
    """For a long task to call now and then. A thread can't be killed, so Ctrl-C would have to wait for its end."""
    if (closed := getattr(_this_thread, "closed", None)) and closed.is_set():
        raise CancelledError


def _itself(value: Result) -> Result:
    return value


def _resolved(argument: Any) -> Any:
    return argument.result() if isinstance(argument, Future) else argument


def in_background(work: Callable[[], Result]) -> Future[Result]:
    """In a daemon thread. An executor's thread would keep the process from exiting."""
    handle: Future[Result] = Future()

    def settle() -> None:
        try:
            handle.set_result(work())
        except BaseException as error:
            handle.set_exception(error)

    threading.Thread(target=settle, daemon=True).start()
    return handle
