"""What a job needs of the machines it runs on, and the checks that take no cluster."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path

from yelpfe.errors import SetbackError
from yelpfe.location import Location
from yelpfe.memory import free_memory
from yelpfe.units import format_size

# Enough at the default settings, where the largest task, a shard of SGD, takes a worker to 650 to 740 MB.
AMPLE_FOR_A_WORKER = 800_000_000
# Below these not even a small job is worth starting.
MEMORY_OF_A_WORKER = 250_000_000
MEMORY_OF_A_THREAD = 200_000_000


@dataclass(frozen=True)
class Needs:
    reads: dict[str, int] = field(default_factory=dict)  # URL -> size, of files that workers must see as we do
    writes: Location | None = None  # a folder that workers must share with us
    disk: int = 0  # bytes to be written there
    less_disk: str = "give -o a folder on another disk"  # what to do about a small disk, other than to free space
    modules: tuple[str, ...] = ()  # optional ones that workers must have


@dataclass(frozen=True)
class WorkerFacts:
    name: str
    threads: int
    memory: int  # its limit; 0 for none


def as_many_as_fit(memory_each: int) -> int:
    """Workers or threads: one for each core, if there is memory for them."""
    from dask.system import CPU_COUNT  # which heeds a container's quota

    return max(1, min(CPU_COUNT, free_memory() // memory_each))


def memory_problem(limit: int | None, threads: int) -> str | None:
    needed = MEMORY_OF_A_WORKER + threads * MEMORY_OF_A_THREAD
    if not limit or limit >= needed:
        return None
    return (
        f"has {format_size(limit)} of memory for {threads} thread{'s' * (threads > 1)}, and needs at least "
        f"{format_size(needed)}. Raise its --memory-limit{', or lower its --nthreads' * (threads > 1)}."
    )


def check_disk(needs: Needs) -> None:
    if needs.writes is None or not needs.writes.is_local:
        return
    folder = Path(needs.writes.url)
    free = shutil.disk_usage(next(place for place in (folder, *folder.parents) if place.exists())).free
    if free < needs.disk:
        raise SetbackError(
            f"The disk is too small: the job writes about {format_size(needs.disk)} to {folder}, where "
            f"{format_size(free)} is free. Free space, or {needs.less_disk}."
        )
