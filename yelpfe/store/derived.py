"""`derived/NAME/`: what is worked out from a view and kept, as JSON, NumPy arrays and Parquet. No pickles."""

import contextlib
import io
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pyarrow as pa

from yelpfe.compiled import Array
from yelpfe.errors import UsageError, YelpfeError
from yelpfe.location import Location
from yelpfe.store.journal import Journal
from yelpfe.store.lock import locked
from yelpfe.store.manifest import DERIVED, RESULT_FILE, WORK, check_name, read_versioned
from yelpfe.store.parquet import read_table, write_table

if TYPE_CHECKING:
    from yelpfe.store.view import View

FORMAT = "yelpfe result"
FORMAT_VERSION = 1
DRAFT_PREFIX = "draft-"


@dataclass(frozen=True)
class Derived:
    """A saved result. It is small, so tasks can carry it."""

    folder: Location
    command: str  # that made it
    made_from: dict[str, Any]  # the view's `stamp`
    details: dict[str, Any]  # the command's own
    files: dict[str, int]  # the size of each, by its path in the folder

    def is_of_store(self, view: "View") -> bool:
        """False once the store has been rebuilt or appended to."""
        return bool(self.made_from["store"] == view.stamp["store"])

    def is_of_view(self, view: "View") -> bool:
        return self.made_from == view.stamp

    def array(self, name: str) -> Array:
        """Read-only. A local one is mapped, so that only the parts in use are read."""
        file = self._whole(f"{name}.npy")
        try:
            array = np.load(file.url, mmap_mode="r") if file.is_local else np.load(io.BytesIO(file.read_bytes()))
        except ValueError as error:
            raise self._damaged(file) from error
        array.flags.writeable = False
        return np.asarray(array)

    def table(self, name: str, columns: list[str] | None = None) -> pa.Table:
        return read_table(self._whole(f"{name}.parquet"), columns)

    def parts(self, name: str) -> list[Location]:
        """The files that `write_parts` left in the folder of that name, in the order of the view's rows."""
        return [self._whole(path) for path in sorted(self.files) if path.startswith(f"{name}/")]

    def _whole(self, path: str) -> Location:
        file = self.folder / path
        if not file.exists() or file.size() != self.files.get(path):
            raise self._damaged(file)
        return file

    def _damaged(self, file: Location) -> YelpfeError:
        return YelpfeError(f"{file} is missing, damaged or was replaced. Run `yelpfe {self.command}` again.")


@dataclass(frozen=True)
class Draft:
    """Where the files of a result wait for its commit. Tasks carry it too."""

    folder: Location

    def save_array(self, name: str, array: Array) -> None:
        with (self.folder / f"{name}.npy").create() as file:
            np.save(file, array, allow_pickle=False)

    def save_table(self, name: str, table: pa.Table) -> None:
        write_table(table, self.folder / f"{name}.parquet")

    def files(self) -> dict[str, int]:
        """But for those that start with a dot, which a task left half written."""
        found = self.folder.fs.find(self.folder.url, detail=True)
        sizes = {path.rpartition(f"/{self.folder.name}/")[2]: int(details["size"]) for path, details in found.items()}
        return {path: size for path, size in sorted(sizes.items()) if "/." not in f"/{path}"}


Drafting: TypeAlias = tuple[Draft, Callable[[dict[str, Any]], Derived]]


def deriving(view: "View", command: str, name: str) -> contextlib.AbstractContextManager[Drafting]:
    """Gives a draft, and a function that commits it with some details. Until then the old result stays whole."""
    view.location.check_writable()
    return drafting(view, command, derived_folder(view.location, name) / RESULT_FILE)


@contextlib.contextmanager
def drafting(view: "View", command: str, record: Location) -> Iterator[Drafting]:
    """The same, for a result in any folder: that of its `record`."""
    folder, journal = record.parent, _journal(record)
    with locked(folder) as check_lock:
        previous = _of(folder, journal.settle()) if record.exists() else None
        if previous and previous.command != command:
            raise UsageError(f"{folder} holds a result of `yelpfe {previous.command}`. Choose another --name.")
        (folder / WORK).remove_folder()
        draft = Draft(folder / WORK / f"{DRAFT_PREFIX}{uuid.uuid4().hex}")  # unknown to an earlier job's stragglers
        draft.folder.make_folder()

        def commit(details: dict[str, Any]) -> Derived:
            files = draft.files()
            fields = {"command": command, "made_from": view.stamp, "details": details, "files": files}
            check_lock()
            journal.commit(
                {"format": FORMAT, "format_version": FORMAT_VERSION} | fields,
                {path: draft.folder / path for path in files},
                previous.files.keys() - files.keys() if previous else [],
            )
            return _of(folder, journal.settle())

        yield draft, commit


def derived_folder(store: Location, name: str) -> Location:
    check_name(name)
    return store / DERIVED / name


def find_derived(store: Location, name: str) -> Derived | None:
    folder = derived_folder(store, name)
    return _of(folder, _journal(folder / RESULT_FILE).current()) if (folder / RESULT_FILE).exists() else None


def read_derived(store: Location, command: str, name: str) -> Derived:
    found = find_derived(store, name)
    if found is None or found.command != command:
        raise YelpfeError(
            f"{store} has no result of `{command}` named {name!r}. Make it with: yelpfe {command} {store}"
        )
    return found


def _journal(record: Location) -> Journal:
    return Journal(record, lambda file: read_versioned(file, FORMAT, FORMAT_VERSION))


def _of(folder: Location, document: dict[str, Any]) -> Derived:
    try:
        return Derived(folder, *(document[key] for key in ("command", "made_from", "details", "files")))
    except KeyError as error:
        raise YelpfeError(f"The record in {folder} is damaged: it lacks {error}. Delete the folder.") from None
