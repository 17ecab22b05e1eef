"""`manifest.json`: what a store holds, and the one record of whether it is whole."""

import hashlib
import json
import re
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from yelpfe.errors import UsageError, YelpfeError
from yelpfe.location import Location
from yelpfe.text.settings import TextSettings
from yelpfe.version import __version__

FORMAT = "yelpfe store"
FORMAT_VERSION = 1

MANIFEST = "manifest.json"
REVIEWS = "reviews"
BUSINESSES = "businesses.parquet"
TERMS = "terms.parquet"
WORDS = "words.parquet"
REJECTED = "rejected"
MODELS = "models"
DERIVED = "derived"
RESULT_FILE = "result.json"
WORK = "_work"
STORES_OWN = (MANIFEST, REVIEWS, BUSINESSES, TERMS, WORDS, REJECTED, MODELS, DERIVED, WORK)  # no output may go there
MAX_PARTS = 100_000  # so that their names sort in order


def part_path(number: int) -> str:
    return f"{REVIEWS}/part-{number:05}.parquet"


def check_name(name: str) -> None:
    """Of a model or a result, which becomes the name of its folder."""
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise UsageError(f"--name takes letters, digits, dots, dashes and underscores, not {name!r}.")


@dataclass(frozen=True)
class Part:
    path: str  # within the store
    run: int
    block: str  # of that run's input
    size: int
    row_groups: list[int]  # rows in each
    n_terms: int  # stored counts

    @property
    def n_rows(self) -> int:
        return sum(self.row_groups)


@dataclass(frozen=True)
class FileRead:
    """One input file, or member of an archive. Its rows read = stored + rejected + filtered + skipped."""

    file: str
    kind: str  # review or business
    read: int
    stored: int
    rejected: int
    filtered: int
    skipped: int  # by an append, as their ids were stored already
    missing_fields: list[str]  # ours, for which it has no value
    unused_fields: list[str]  # its own


@dataclass(frozen=True)
class Recipe:
    """All that decides which rows a run adds, and where its parts are cut."""

    inputs: list[dict[str, Any]]
    block_size: int
    reading: dict[str, Any]  # --field, --keep and the like
    filters: dict[str, Any]


@dataclass(frozen=True)
class Run:
    """The job that made the store, or an append."""

    recipe: Recipe
    read: list[FileRead] = field(default_factory=list)
    reasons: dict[str, int] = field(default_factory=dict)  # rejects for each
    repeated_ids: dict[str, int] = field(default_factory=dict)  # rows that repeat an earlier one's, by field
    unreadable: dict[str, int] = field(default_factory=dict)  # values made null, by field
    passed_over: list[str] = field(default_factory=list)
    cut_short: list[str] = field(default_factory=list)  # inputs that were read as far as they went

    @classmethod
    def from_json(cls, document: dict[str, Any]) -> Self:
        nested: dict[str, Any] = {
            "recipe": Recipe(**document["recipe"]),
            "read": [FileRead(**file) for file in document["read"]],
        }
        return cls(**document | nested)


@dataclass(frozen=True)
class Manifest:
    settings: TextSettings
    runs: list[Run] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    files: dict[str, int] = field(default_factory=dict)  # the size of every other file that the runs wrote

    @property
    def read(self) -> list[FileRead]:
        return [file for run in self.runs for file in run.read]

    def before(self, run: int) -> Self:
        """The runs and parts as they were before that run."""
        return replace(self, runs=self.runs[:run], parts=[part for part in self.parts if part.run < run])

    def followed_by(self, recipe: Recipe) -> Self:
        return replace(self, runs=[*self.runs, Run(recipe)])

    @property
    def reviews(self) -> int:
        return sum(part.n_rows for part in self.parts)

    @property
    def businesses(self) -> int:
        return sum(file.stored for file in self.read if file.kind == "business")

    @property
    def rejected(self) -> int:
        return sum(file.rejected for file in self.read)

    @property
    def sizes(self) -> dict[str, int]:
        """Every file of the store by its path, but for models and things derived."""
        return {part.path: part.size for part in self.parts} | self.files

    @property
    def fingerprint(self) -> str:
        """Of all that decides the contents. It is known before the job has run."""
        return _digest([self.settings.as_asked.to_json(), *(asdict(run.recipe) for run in self.runs)])

    @property
    def rows_digest(self) -> str:
        """Tells one set of rows from another by their numbers, and is the same wherever the input lay."""
        return _digest([(part.row_groups, part.n_terms) for part in self.parts])

    def to_json(self) -> dict[str, Any]:
        fields = asdict(replace(self, settings=TextSettings())) | {"settings": self.settings.to_json()}
        counts = {"reviews": self.reviews, "businesses": self.businesses, "rejected": self.rejected}
        return {"format": FORMAT, "format_version": FORMAT_VERSION, "written_by": __version__} | counts | fields

    @classmethod
    def from_json(cls, document: dict[str, Any]) -> Self:
        try:
            fields = {name: document[name] for name in cls.__dataclass_fields__}
            fields["settings"] = TextSettings.from_json(fields["settings"])
            fields["parts"] = [Part(**part) for part in fields["parts"]]
            fields["runs"] = [Run.from_json(run) for run in fields["runs"]]
        except (KeyError, TypeError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise YelpfeError(
                f"The store's {MANIFEST} is damaged: {cause}. Delete the store and build it again."
            ) from None
        return cls(**fields)


def _digest(document: Any) -> str:
    return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()[:16]


def read_versioned(file: Location, expected_format: str, newest: int) -> dict[str, Any]:
    """A JSON document of ours, in a version that this release can read."""
    try:
        document = file.read_json()
    except ValueError:
        document = None
    if (
        not isinstance(document, dict)
        or document.get("format") != expected_format
        or type(document.get("format_version")) is not int
    ):
        raise YelpfeError(f"{file.parent} is not a {expected_format}: its {file.name} is damaged or another program's.")
    if document["format_version"] > newest:
        raise YelpfeError(
            f"{file.parent} has format version {document['format_version']}, and this yelpfe ({__version__}) "
            f"reads up to {newest}. Upgrade yelpfe."
        )
    return document
