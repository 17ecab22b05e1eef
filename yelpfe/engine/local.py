"""A cluster on this machine: one single-threaded process a core, reachable on loopback only."""

import contextlib
import logging
import os
import signal
import sys
import tempfile
import threading
import types
from collections.abc import Iterator
from multiprocessing import resource_tracker

import dask
from distributed import Client, LocalCluster, Worker

from yelpfe.collector import collect_seldom
from yelpfe.engine.needs import AMPLE_FOR_A_WORKER, as_many_as_fit
from yelpfe.memory import free_memory

LOOPBACK = "127.0.0.1"

SETTINGS = {
    # Nearly all of a worker's memory is its running task's. Dask can't spill that, and a pause would never end.
    "distributed.worker.memory.target": False,
    "distributed.worker.memory.spill": False,
    "distributed.worker.memory.pause": False,
    "distributed.worker.memory.terminate": 1.0,
    # Watching costs time that the workers could use.
    "distributed.worker.profile.enabled": False,
    "distributed.worker.memory.monitor-interval": "250ms",
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.tick.cycle": "10s",
    "distributed.admin.system-monitor.interval": "2s",
    "distributed.admin.system-monitor.disk": False,
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.scheduler.active-memory-manager.start": False,
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    # Dask's own setting hands every freed array back to the system, and then pays for it again page by page.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": 32 << 20,
    "distributed.nanny.pre-spawn-environ.MALLOC_MMAP_THRESHOLD_": 8 << 20,
}


def size_cluster(workers: int | None, memory_limit: int | None) -> tuple[int, int]:
    """The workers and each one's memory limit, with what is not given fitted to the machine."""
    workers = workers or as_many_as_fit(memory_limit or AMPLE_FOR_A_WORKER)
    return workers, memory_limit or max(free_memory() // workers, AMPLE_FOR_A_WORKER)


@contextlib.contextmanager
def local_client(workers: int | None, memory_limit: int | None) -> Iterator[Client]:
    workers, memory_limit = size_cluster(workers, memory_limit)
    with (
        dask.config.set(SETTINGS),
        _environment_restored(),
        _main_script_hidden(),
        tempfile.TemporaryDirectory(prefix="yelpfe-", ignore_cleanup_errors=True) as scratch,
        contextlib.ExitStack() as running,
    ):
        with _deaf_to_ctrl_c():
            cluster = LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                memory_limit=memory_limit,
                host=LOOPBACK,
                dashboard_address=f"{LOOPBACK}:0",
                worker_dashboard_address=f"{LOOPBACK}:0",
                scheduler_kwargs={"dashboard": False},
                local_directory=scratch,
                silence_logs=logging.CRITICAL,
                preload=[*dask.config.get("distributed.worker.preload"), __name__],
            )
            client = running.enter_context(Client(running.enter_context(cluster), set_as_default=False))
        yield client


def dask_setup(worker: Worker) -> None:
    """Dask calls this in each new worker, by its name."""
    collect_seldom()


@contextlib.contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """Ctrl-C goes to every process of the terminal. Those started here never hear it, and the client stops them.

    Threads and processes inherit the blocked signal. The client's own is put off until the cluster can be closed.
    """
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return
    resource_tracker.ensure_running()  # now, because starting it unblocks the signal
    heard = []
    handler = signal.signal(signal.SIGINT, lambda *_: heard.append(True))
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        signal.signal(signal.SIGINT, handler)
    if heard:
        signal.raise_signal(signal.SIGINT)


@contextlib.contextmanager
def _main_script_hidden() -> Iterator[None]:
    """A spawned process runs the caller's script again. Workers need nothing from it, so it needs no guard."""
    script = sys.modules["__main__"]
    stand_in = types.ModuleType("__main__")
    vars(stand_in).update({name: value for name, value in vars(script).items() if name not in ("__file__", "__spec__")})
    sys.modules["__main__"] = stand_in
    try:
        yield
    finally:
        sys.modules["__main__"] = script


@contextlib.contextmanager
def _environment_restored() -> Iterator[None]:
    """Dask sets its workers' variables, such as OMP_NUM_THREADS=1, in the caller's own environment."""
    names = [*dask.config.get("distributed.nanny.pre-spawn-environ"), "PYTHONHASHSEED"]
    before = {name: os.environ[name] for name in names if name in os.environ}
    try:
        yield
    finally:
        for name in names:
            os.environ.pop(name, None)
        os.environ.update(before)
