"""One writer at a time. A killed job leaves no lock to clear by hand."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Protocol

from yelpfe.errors import SetbackError, YelpfeError
from yelpfe.location import Location
from yelpfe.store.lease import Lease

LOCK = ".lock"


class Lock(Protocol):
    def acquire(self, wait: float) -> bool: ...

    def is_held(self) -> bool: ...

    def release(self) -> None: ...


class SystemLock:
    """The operating system holds it, so it goes with a process that is killed."""

    def __init__(self, file: Location) -> None:
        from filelock import FileLock

        self._lock = FileLock(file.url)

    def acquire(self, wait: float) -> bool:
        with contextlib.suppress(TimeoutError):
            self._lock.acquire(timeout=wait)
        return self.is_held()

    def is_held(self) -> bool:
        return self._lock.is_locked

    def release(self) -> None:
        self._lock.release()


@contextlib.contextmanager
def locked(folder: Location, wait: float = 0) -> Iterator[Callable[[], None]]:
    """Gives a check to call just before anything is replaced: a lease can be lost on the way."""
    folder.make_folder()
    lock: Lock = SystemLock(folder / LOCK) if folder.is_local else Lease(folder / LOCK)
    if not lock.acquire(wait):
        raise YelpfeError(f"Another job is writing to {folder}. Wait for it to end, or choose another folder.")

    def check_still_held() -> None:
        if not lock.is_held():
            raise SetbackError(f"This job was out of touch for so long that another took over {folder}. Run it again.")

    try:
        yield check_still_held
    finally:
        lock.release()
