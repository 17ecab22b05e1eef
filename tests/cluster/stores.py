"""Compares stores byte for byte, on any file system."""

import hashlib

from yelpfe.location import Location
from yelpfe.reporting.job import REPORT
from yelpfe.store.manifest import MANIFEST, WORK


def checksums(store):
    """Of each file by its path, models included. Locks, work in progress and the dated report are left out."""
    root = Location.of(store)
    paths = root.fs.find(root.url)
    prefix = f"{root.url.rpartition('://')[2]}/"
    return {
        name: hashlib.sha256((root / name).read_bytes()).hexdigest()
        for name in (path.removeprefix(prefix) for path in paths)
        if not name.startswith((".", WORK, REPORT)) and "/.lock" not in name
    }


def results(store):
    """Without the manifest, which says where the input was."""
    found = checksums(store)
    del found[MANIFEST]
    return found


def count_drafts(store):
    """How many Parquet files a job under way has finished."""
    work = Location.of(store) / WORK
    return sum(file.name.endswith(".parquet") for job in work.children() for file in job.children())
