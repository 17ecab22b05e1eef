"""`doctor`: a job's preflight, without the job."""

import contextlib
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from yelpfe.engine import ComputeOptions, Needs, WorkerFacts, compute_among, open_engine
from yelpfe.extraction.building import disk_needed
from yelpfe.location import Location, PathLike
from yelpfe.sources.discovery import discover
from yelpfe.sources.options import Reading, ReadOptions
from yelpfe.store.commit import check_writable, job_folder


class DoctorOptions(ReadOptions, ComputeOptions, total=False):
    """How files are read, and where the job would run."""


@dataclass(frozen=True)
class Checkup:
    """What was checked. A problem is raised as an error instead, with its host and remedy."""

    scheduler: str | None  # None for a local cluster
    workers: list[WorkerFacts]
    inputs: list[str]
    store: str | None


def doctor(
    inputs: PathLike | Iterable[PathLike] | None = None,
    output: PathLike | None = None,
    **options: Unpack[DoctorOptions],
) -> Checkup:
    """Check that this machine, or a cluster, could turn `inputs` into a store at `output`."""
    compute = compute_among(options, ReadOptions.__optional_keys__)
    found = None if inputs is None else discover(inputs, Reading.of(options))
    root = None if output is None else Location.of(output)
    with open_engine(compute) as engine, _trial_folder(root) as folder:
        reads = {file.url: file.size for file in found.files} if found else {}
        scheduler, workers = engine.examine(Needs(reads, folder, disk_needed(found, folder) if found and folder else 0))
    return Checkup(scheduler, workers, list(reads), root.url if root else None)


@contextlib.contextmanager
def _trial_folder(root: Location | None) -> Iterator[Location | None]:
    """Where a job would write. Folders made for the trial are removed again."""
    if root is None:
        yield None
        return
    check_writable(root)
    folder = job_folder(root, f"trial-{uuid.uuid4().hex}")
    made = [parent for parent in Path(folder.url).parents if not parent.exists()] if root.is_local else []
    try:
        folder.make_folder()
        (folder / "trial").write_bytes(b"")
        yield folder
    finally:
        folder.remove_folder()
        for parent in made:
            with contextlib.suppress(OSError):
                parent.rmdir()
