"""How much memory there is to work with."""

import contextlib
from pathlib import Path

import psutil

CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def free_memory() -> int:
    """What the machine has available, or a container's limit if that is less."""
    free = int(psutil.virtual_memory().available)
    for path in CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError):
            free = min(free, int(Path(path).read_text()))
    return free


def release_spare_memory() -> None:
    """Allocators keep what earlier tasks freed, and a worker's memory limit counts it."""
    import pyarrow as pa

    pa.default_memory_pool().release_unused()
    pa.system_memory_pool().release_unused()
