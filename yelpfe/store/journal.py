"""Replaces several files at once, so that readers find the old set or the new one, never a mixture.

A JSON record describes the set. The new record is first written with the list of moves still to be made, and again
without the list once they are. Whoever finds the list finishes it before reading.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from yelpfe.errors import YelpfeError
from yelpfe.location import Location
from yelpfe.store.lock import LOCK, locked
from yelpfe.store.manifest import WORK

SECONDS_TO_WAIT_FOR_A_COMMIT = 120
CLUTTER = {LOCK, ".DS_Store", "Thumbs.db", "desktop.ini"}


class Journal:
    """For the files in the folder of `record`. `read` gives its checked contents."""

    def __init__(self, record: Location, read: Callable[[Location], dict[str, Any]]) -> None:
        self._record, self._read, self._root = record, read, record.parent

    def current(self) -> dict[str, Any]:
        document = self._read(self._record)
        if "committing" not in document:
            return document
        with locked(self._root, wait=SECONDS_TO_WAIT_FOR_A_COMMIT):
            return self.settle()

    def commit(self, document: dict[str, Any], drafts: dict[str, Location], stale: Iterable[str]) -> None:
        """Move each draft to its path, and remove the `stale` paths. The caller holds the lock."""
        moves = {path: draft.url.removeprefix(f"{self._root}/") for path, draft in drafts.items()}
        self._record.write_json(document | {"committing": {"move": moves, "remove": sorted(stale)}})
        self.settle()

    def settle(self) -> dict[str, Any]:
        """Finish the commit under way, if there is one. Every step may be repeated. The caller holds the lock."""
        document = self._read(self._record)
        if plan := document.pop("committing", None):
            moves = [(self._inside(draft), self._inside(path)) for path, draft in plan["move"].items()]
            for folder in {target.parent for _, target in moves}:
                folder.make_folder()
            with ThreadPoolExecutor(1 if self._root.is_local else 16) as pool:
                list(pool.map(lambda move: _move_unless_moved(*move), moves))
            for path in plan["remove"]:
                self._inside(path).remove()
            (self._root / WORK).remove_folder()  # first, or a later job could take its receipts for finished work
            self._record.write_json(document)
        return document

    def _inside(self, path: str) -> Location:
        """Stores are passed around, and opening one must not touch a file outside it."""
        if ".." in path.split("/") or "\\" in path:
            raise YelpfeError(f"{self._record} is damaged: it names {path}, outside the store. Build the store again.")
        return self._root / path


def check_free_for(record: Location, work_prefix: str) -> None:
    """Refuse a folder that has neither such a record nor only work towards one. A commit clears all of `_work/`."""
    root = record.parent
    if root.exists() and not root.is_folder():
        raise YelpfeError(f"{root} is a file. Give -o a new or empty folder.")
    if record.exists():
        return
    others = [child.name for child in root.children() if child.name not in {WORK, *CLUTTER}]
    others = [name for name in others if not name.startswith(f".{record.name}.")]
    others += [f"{WORK}/{child.name}" for child in (root / WORK).children() if not child.name.startswith(work_prefix)]
    if others:
        raise YelpfeError(f"{root} holds other things ({', '.join(others[:3])}). Give -o a new or empty folder.")


def _move_unless_moved(draft: Location, target: Location) -> None:
    if draft.exists():
        draft.move_to(target)
