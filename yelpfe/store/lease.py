"""A lock for object stores, which have none of their own.

A contender writes a file of its own in the lock's folder and then lists the folder. Listings are consistent, so of
two contenders at least one sees the other, and steps back. The holder rewrites its file every few seconds, and one
that has stood still for long is a killed job's. Each side uses its own clock only.
"""

import contextlib
import itertools
import random
import sys
import threading
import time
import uuid
from collections.abc import Iterator

from yelpfe.location import Location

SECONDS_BETWEEN_RENEWALS = 2.0
SECONDS_TO_EXPIRE = 20.0


class Lease:
    def __init__(self, folder: Location) -> None:
        self._folder = folder
        self._file = folder / uuid.uuid4().hex
        self._is_released = threading.Event()
        self._renewer = threading.Thread(target=self._renew, daemon=True)

    def acquire(self, wait: float) -> bool:
        """False if a live job still holds it after `wait` seconds. A dead job's lease is always waited out."""
        deadline = time.monotonic() + wait
        while True:
            if not self._outlast_others(deadline):
                return False
            self._file.write_bytes(b"0")
            if self._folder.children() == [self._file]:
                self._renewer.start()
                return True
            self._file.remove()
            time.sleep(random.uniform(0, SECONDS_BETWEEN_RENEWALS / 2))

    def is_held(self) -> bool:
        """A holder that was cut off or asleep for too long has lost its lease."""
        return self._file in self._folder.children()

    def release(self) -> None:
        self._is_released.set()
        self._renewer.join()
        with contextlib.suppress(Exception):  # if the store can't be reached, the lease expires by itself
            self._file.remove()

    def _outlast_others(self, deadline: float) -> bool:
        last_seen: dict[Location, tuple[bytes, float]] = {}
        while others := dict(self._others()):
            if not last_seen:
                print(f"Waiting up to {SECONDS_TO_EXPIRE:.0f} s to see if another job is running.", file=sys.stderr)
            now = time.monotonic()
            for file, beat in others.items():
                last_beat, since = last_seen.setdefault(file, (beat, now))
                if beat != last_beat:
                    if now > deadline:
                        return False
                    last_seen[file] = beat, now
                elif now - since > SECONDS_TO_EXPIRE:
                    file.remove()
            time.sleep(SECONDS_BETWEEN_RENEWALS / 4)
        return True

    def _others(self) -> Iterator[tuple[Location, bytes]]:
        for file in self._folder.children():
            with contextlib.suppress(FileNotFoundError):
                yield file, file.read_bytes()

    def _renew(self) -> None:
        for beat in itertools.count(1):
            if self._is_released.wait(SECONDS_BETWEEN_RENEWALS):
                return
            with contextlib.suppress(Exception):  # the next try may get through; `is_held` has the last word
                if not self._file.exists():
                    return
                self._file.write_bytes(str(beat).encode())
