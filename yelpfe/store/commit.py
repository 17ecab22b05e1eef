"""The commit protocol: a store is the old one or the new one, never a mixture.

Tasks write under `_work/`. When all is there, the client writes the new manifest with the list of moves still to be
made, makes them, and writes it again without the list. Whoever finds the list finishes it before reading.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from yelpfe.errors import YelpfeError
from yelpfe.location import Location
from yelpfe.store.lock import LOCK, locked
from yelpfe.store.manifest import FORMAT, FORMAT_VERSION, MANIFEST, WORK, Manifest, read_versioned

JOB_PREFIX = "job-"
CLUTTER = {LOCK, ".DS_Store", "Thumbs.db", "desktop.ini"}
SECONDS_TO_WAIT_FOR_A_COMMIT = 120


class Changes(NamedTuple):
    manifest: Manifest
    drafts: dict[str, Location]  # by their path in the store
    shortfall: str | None = None  # what is still wrong with the store after them


def read_manifest(root: Location) -> Manifest:
    """The manifest of a whole store."""
    if not (root / MANIFEST).exists():
        raise YelpfeError(_why_no_store(root))
    document = _read(root)
    if "committing" not in document:
        return Manifest.from_json(document)
    with locked(root, wait=SECONDS_TO_WAIT_FOR_A_COMMIT):
        return settle(root)


def check_writable(root: Location) -> None:
    """Refuse a place that holds anything but a store, whole or unfinished."""
    if root.exists() and not root.is_folder():
        raise YelpfeError(f"{root} is a file. Give -o a new or empty folder.")
    if (root / MANIFEST).exists():
        _read(root)
        return
    others = [child.name for child in root.children() if child.name not in {WORK, *CLUTTER}]
    others = [name for name in others if not name.startswith(f".{MANIFEST}.")]
    others += [f"{WORK}/{child.name}" for child in (root / WORK).children() if not child.name.startswith(JOB_PREFIX)]
    if others:
        raise YelpfeError(f"{root} holds other things ({', '.join(others[:3])}). Give -o a new or empty folder.")


def job_folder(root: Location, fingerprint: str) -> Location:
    """Named for the job, so that a straggling task of some other job can't write into it."""
    return root / WORK / f"{JOB_PREFIX}{fingerprint}"


def unfinished_jobs(root: Location) -> list[Location]:
    return [child for child in (root / WORK).children() if child.name.startswith(JOB_PREFIX)]


def commit(root: Location, changes: Changes, previous: Manifest | None) -> None:
    """Move each draft to its path in the store, and drop what only `previous` had. The caller holds the lock."""
    manifest, drafts, _ = changes
    moves = {path: draft.url.removeprefix(f"{root}/") for path, draft in drafts.items()}
    stale = sorted(previous.sizes.keys() - manifest.sizes.keys()) if previous else []
    (root / MANIFEST).write_json(manifest.to_json() | {"committing": {"move": moves, "remove": stale}})
    settle(root)


def settle(root: Location) -> Manifest:
    """Finish the commit under way, if there is one. Every step may be repeated. The caller holds the lock."""
    document = _read(root)
    if plan := document.pop("committing", None):
        moves = [(_inside(root, draft), _inside(root, path)) for path, draft in plan["move"].items()]
        for folder in {target.parent for _, target in moves}:
            folder.make_folder()
        with ThreadPoolExecutor(1 if root.is_local else 16) as pool:
            list(pool.map(lambda move: _move_unless_moved(*move), moves))
        for path in plan["remove"]:
            _inside(root, path).remove()
        (root / WORK).remove_folder()  # first, or a later job could take its receipts for finished work
        (root / MANIFEST).write_json(document)
    return Manifest.from_json(document)


def _move_unless_moved(draft: Location, target: Location) -> None:
    if draft.exists():
        draft.move_to(target)


def _inside(root: Location, path: str) -> Location:
    """Stores are passed around, and opening one must not touch a file outside it."""
    if ".." in path.split("/") or "\\" in path:
        raise YelpfeError(f"{root / MANIFEST} is damaged: it names {path}, outside the store. Build the store again.")
    return root / path


def _read(root: Location) -> dict[str, Any]:
    return read_versioned(root / MANIFEST, FORMAT, FORMAT_VERSION)


def _why_no_store(root: Location) -> str:
    if not root.exists():
        return f"{root} does not exist. Make a store with: yelpfe features INPUT -o STORE"
    if root.is_folder() and unfinished_jobs(root):
        return f"{root} is unfinished. If its job is no longer running, run the same command again to resume."
    return f"{root} is not a yelpfe store: it has no {MANIFEST}. Make one with: yelpfe features INPUT -o STORE"
