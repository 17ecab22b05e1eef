"""Opening a store, and committing a job's work to it. Tasks write under `_work/`; only the client commits."""

from typing import Any, NamedTuple

from yelpfe.errors import YelpfeError
from yelpfe.location import Location
from yelpfe.store.journal import Journal, check_free_for
from yelpfe.store.manifest import FORMAT, FORMAT_VERSION, MANIFEST, WORK, Manifest, read_versioned

JOB_PREFIX = "job-"


class Changes(NamedTuple):
    manifest: Manifest
    drafts: dict[str, Location]  # by their path in the store
    shortfall: str | None = None  # what is still wrong with the store after them


def read_manifest(root: Location) -> Manifest:
    """The manifest of a whole store."""
    if not (root / MANIFEST).exists():
        raise YelpfeError(_why_no_store(root))
    return Manifest.from_json(Journal(root / MANIFEST, _read).current())


def check_writable(root: Location) -> None:
    """Refuse a place that holds anything but a store, whole or unfinished."""
    check_free_for(root / MANIFEST, JOB_PREFIX)
    if (root / MANIFEST).exists():
        _read(root / MANIFEST)


def job_folder(root: Location, fingerprint: str) -> Location:
    """Named for the job, so that a straggling task of some other job can't write into it."""
    return root / WORK / f"{JOB_PREFIX}{fingerprint}"


def unfinished_jobs(root: Location) -> list[Location]:
    return [child for child in (root / WORK).children() if child.name.startswith(JOB_PREFIX)]


def commit(root: Location, changes: Changes, previous: Manifest | None) -> None:
    """Move each draft to its path in the store, and drop what only `previous` had. The caller holds the lock."""
    manifest, drafts, _ = changes
    stale = previous.sizes.keys() - manifest.sizes.keys() if previous else []
    Journal(root / MANIFEST, _read).commit(manifest.to_json(), drafts, stale)


def settle(root: Location) -> Manifest:
    """Finish the commit under way, if there is one. The caller holds the lock."""
    return Manifest.from_json(Journal(root / MANIFEST, _read).settle())


def _read(manifest: Location) -> dict[str, Any]:
    return read_versioned(manifest, FORMAT, FORMAT_VERSION)


def _why_no_store(root: Location) -> str:
    if not root.exists():
        return f"{root} does not exist. Make a store with: yelpfe features INPUT -o STORE"
    if root.is_folder() and unfinished_jobs(root):
        return f"{root} is unfinished. If its job is no longer running, run the same command again to resume."
    return f"{root} is not a yelpfe store: it has no {MANIFEST}. Make one with: yelpfe features INPUT -o STORE"
