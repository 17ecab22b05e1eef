"""One writer at a time."""

import contextlib
from collections.abc import Iterator

from yelpfe.errors import YelpfeError
from yelpfe.location import Location

LOCK = ".lock"


@contextlib.contextmanager
def locked(folder: Location, wait: float = 0) -> Iterator[None]:
    """The operating system holds the lock, so it goes with a process that is killed."""
    from filelock import FileLock, Timeout

    folder.make_folder()
    lock = FileLock((folder / LOCK).url)
    try:
        lock.acquire(timeout=wait)
    except Timeout:
        raise YelpfeError(
            f"Another job is writing to {folder}. Wait for it to end, or choose another folder."
        ) from None
    try:
        yield
    finally:
        lock.release()
