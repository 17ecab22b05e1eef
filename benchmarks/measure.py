"""What a command costs: the time and memory of its whole process tree."""

import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

MEMORY_KIND = "PSS" if psutil.LINUX else "RSS"
SHORTEST_PAUSE_SECONDS = 0.05
# Reading PSS walks a process's page tables, so the pause grows with the cost: sampling takes 1% of one core at most.
PAUSE_PER_SAMPLING_SECOND = 100
STRAGGLER_SECONDS = 10


@dataclass(frozen=True)
class Cost:
    wall_seconds: float
    cpu_seconds: float
    peak_memory_bytes: int
    last_line: str = ""  # that it printed: a peer tells its quality there


class CommandError(Exception):
    """A command failed. The message ends with what it printed last."""


def measure(command: Sequence[str], folder: Path, environment: Mapping[str, str]) -> Cost:
    """Run a command in a folder, to its end."""
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
        reaped_before, start = _reaped_cpu_seconds(), time.perf_counter()
        process = subprocess.Popen(
            command, cwd=folder, env=os.environ | environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
        with _TreeSampler(process.pid) as sampler, process:
            status = process.wait()
            wall_seconds = time.perf_counter() - start
        log.seek(0)
        lines = log.readlines()
        if status != 0:
            raise CommandError(f"exit status {status}\n{''.join(lines[-20:])}")
    # Both are lower bounds: the system omits processes that no parent waited for, such as Spark's JVM, and samples
    # omit each process's last moments.
    cpu_seconds = max(_reaped_cpu_seconds() - reaped_before, sum(sampler.cpu_seconds.values()))
    return Cost(wall_seconds, cpu_seconds, sampler.peak_memory_bytes, "".join(lines[-1:]).strip())


class _TreeSampler:
    """Watches a process and its descendants from a thread."""

    def __init__(self, pid: int) -> None:
        self.peak_memory_bytes = 0
        self.cpu_seconds: dict[psutil.Process, float] = {}
        self._root = psutil.Process(pid)
        self._finished = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> "_TreeSampler":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._finished.set()
        self._thread.join()
        self._end_stragglers()

    def _watch(self) -> None:
        pause = SHORTEST_PAUSE_SECONDS
        while not self._finished.wait(pause):
            start = time.thread_time()
            with suppress(psutil.NoSuchProcess):
                self._sample()
            pause = max(SHORTEST_PAUSE_SECONDS, PAUSE_PER_SAMPLING_SECOND * (time.thread_time() - start))

    def _sample(self) -> None:
        memory_bytes = 0
        for process in (self._root, *self._root.children(recursive=True)):
            with suppress(psutil.Error):  # a process may end at any moment
                times = process.cpu_times()
                self.cpu_seconds[process] = times.user + times.system
                memory_bytes += process.memory_full_info().pss if MEMORY_KIND == "PSS" else process.memory_info().rss
        self.peak_memory_bytes = max(self.peak_memory_bytes, memory_bytes)

    def _end_stragglers(self) -> None:
        """Whatever outlives the command would slow the next one down."""
        deadline = time.monotonic() + STRAGGLER_SECONDS
        for process in self.cpu_seconds:
            with suppress(psutil.NoSuchProcess):
                while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                    if time.monotonic() > deadline:
                        process.kill()
                    time.sleep(SHORTEST_PAUSE_SECONDS)


def _reaped_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system
