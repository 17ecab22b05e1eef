"""A job's folder under `_work/`, and what becomes of the folders of other jobs."""

import contextlib
from collections.abc import Iterator

from yelpfe.errors import SetbackError, YelpfeError
from yelpfe.location import Location
from yelpfe.store.commit import job_folder, unfinished_jobs

REFUSED = "refused"


@contextlib.contextmanager
def workspace(root: Location, fingerprint: str) -> Iterator[Location]:
    """This job's folder, with whatever an earlier try left there. Those of other jobs go."""
    folder = job_folder(root, fingerprint)
    for other in unfinished_jobs(root):
        if other != folder:
            other.remove_folder()
    folder.make_folder()
    (folder / REFUSED).remove()
    try:
        yield folder
    except SetbackError:
        raise
    except YelpfeError:
        (folder / REFUSED).write_bytes(b"")  # the remedy is to change the input or an option, so allow that
        raise


def refuse_other_jobs(root: Location, fingerprint: str) -> None:
    """An interrupted job's finished blocks are not thrown away unasked."""
    for other in unfinished_jobs(root):
        names = [file.name for file in other.children()] if other != job_folder(root, fingerprint) else []
        if REFUSED not in names and any(name.endswith(".json") for name in names):
            raise YelpfeError(
                f"{root} holds an unfinished job with other settings or input, or its input has changed since. "
                "Run that job's command to resume it, or add --overwrite to start afresh."
            )
