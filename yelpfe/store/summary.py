"""What a store holds, from its manifest alone."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from yelpfe.location import Location, PathLike
from yelpfe.store.commit import read_manifest
from yelpfe.store.manifest import MODELS, FileRead

if TYPE_CHECKING:
    from yelpfe.store.view import View

MODEL_FILE = "model.json"


@dataclass(frozen=True)
class Info:
    store: str
    reviews: int
    businesses: int
    rejected: int
    read: int  # reviews + businesses + rejected + filtered
    filtered: int
    rejected_by_reason: dict[str, int]
    repeated_ids: dict[str, int]
    unreadable: dict[str, int]
    missing_fields: list[str]
    unused_fields: list[str]
    parts: int
    size: int
    settings: dict[str, Any]
    filters: dict[str, Any]
    inputs: list[str]
    files: list[FileRead]
    passed_over: list[str]
    cut_short: list[str]
    models: list[str]


def info(store: "PathLike | View") -> Info:
    """What a store holds."""
    root = root_of(store)
    manifest = read_manifest(root)
    return Info(
        store=root.url,
        reviews=manifest.reviews,
        businesses=manifest.businesses,
        rejected=manifest.rejected,
        read=sum(file.read for file in manifest.read),
        filtered=sum(file.filtered for file in manifest.read),
        rejected_by_reason=manifest.reasons,
        repeated_ids=manifest.repeated_ids,
        unreadable=manifest.unreadable,
        missing_fields=_labelled((file.kind, file.missing_fields) for file in manifest.read),
        unused_fields=_labelled((file.kind, file.unused_fields) for file in manifest.read),
        parts=len(manifest.parts),
        size=sum(manifest.sizes.values()),
        settings=asdict(manifest.settings),
        filters=manifest.filters,
        inputs=[file.file for file in manifest.read],
        files=manifest.read,
        passed_over=manifest.passed_over,
        cut_short=manifest.cut_short,
        models=model_names(root),
    )


def _labelled(fields: Iterable[tuple[str, list[str]]]) -> list[str]:
    """Each once, and a business's as `business.hours`."""
    return list(
        dict.fromkeys(name if kind == "review" else f"{kind}.{name}" for kind, names in fields for name in names)
    )


def root_of(store: "PathLike | View") -> Location:
    root: Location | None = getattr(store, "location", None)
    return root or Location.of(store)  # type: ignore[arg-type]


def model_names(root: Location) -> list[str]:
    return [folder.name for folder in (root / MODELS).children() if (folder / MODEL_FILE).exists()]
