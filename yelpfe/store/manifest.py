"""`manifest.json`: what a store holds, and the one record of whether it is whole."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from yelpfe.errors import YelpfeError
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
WORK = "_work"


@dataclass(frozen=True)
class Part:
    path: str  # within the store
    block: str  # of the input
    size: int
    row_groups: list[int]  # rows in each
    n_terms: int  # stored counts

    @property
    def n_rows(self) -> int:
        return sum(self.row_groups)


@dataclass(frozen=True)
class Manifest:
    settings: TextSettings
    block_size: int
    inputs: list[dict[str, Any]]
    parts: list[Part] = field(default_factory=list)
    files: dict[str, int] = field(default_factory=dict)  # the size of every other file that the job wrote
    businesses: int = 0
    rejected: int = 0
    unreadable: dict[str, int] = field(default_factory=dict)  # values made null, by field
    passed_over: list[str] = field(default_factory=list)

    @property
    def reviews(self) -> int:
        return sum(part.n_rows for part in self.parts)

    @property
    def sizes(self) -> dict[str, int]:
        """Every file of the store by its path, but for models and things derived."""
        return {part.path: part.size for part in self.parts} | self.files

    @property
    def fingerprint(self) -> str:
        """Of all that decides the contents. It is known before the job has run."""
        recipe = json.dumps([asdict(self.settings), self.block_size, self.inputs], sort_keys=True)
        return hashlib.sha256(recipe.encode()).hexdigest()[:16]

    def to_json(self) -> dict[str, Any]:
        return {"format": FORMAT, "format_version": FORMAT_VERSION, "written_by": __version__, **asdict(self)}

    @classmethod
    def from_json(cls, document: dict[str, Any]) -> Self:
        fields = {name: document[name] for name in cls.__dataclass_fields__ if name in document}
        fields["settings"] = TextSettings.from_json(fields["settings"])
        fields["parts"] = [Part(**part) for part in fields["parts"]]
        return cls(**fields)


def read_versioned(file: Location, expected_format: str, newest: int) -> dict[str, Any]:
    """A JSON document of ours, in a version that this release can read."""
    try:
        document = file.read_json()
    except ValueError:
        document = None
    if not isinstance(document, dict) or document.get("format") != expected_format:
        raise YelpfeError(f"{file.parent} is not a {expected_format}: its {file.name} is damaged or another program's.")
    if document["format_version"] > newest:
        raise YelpfeError(
            f"{file.parent} has format version {document['format_version']}, and this yelpfe ({__version__}) "
            f"reads up to {newest}. Upgrade yelpfe."
        )
    return document
