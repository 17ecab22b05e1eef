"""What a store holds, from its manifest alone."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from yelpfe.location import Location, PathLike
from yelpfe.store.commit import read_manifest
from yelpfe.store.manifest import DERIVED, MODELS, RESULT_FILE, FileRead, Run
from yelpfe.tallies import total

if TYPE_CHECKING:
    from yelpfe.store.view import View

MODEL_FILE = "model.json"


@dataclass(frozen=True)
class Append:
    added: int  # reviews
    skipped: int  # reviews that were stored already


@dataclass(frozen=True)
class Info:
    store: str
    reviews: int
    businesses: int
    rejected: int
    read: int  # reviews + businesses + rejected + filtered + skipped
    filtered: int
    skipped: int
    last_append: Append | None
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
    derived: list[str]


def info(store: "PathLike | View") -> Info:
    """What a store holds."""
    root = root_of(store)
    manifest = read_manifest(root)
    runs = manifest.runs
    return Info(
        store=root.url,
        reviews=manifest.reviews,
        businesses=manifest.businesses,
        rejected=manifest.rejected,
        read=sum(file.read for file in manifest.read),
        filtered=sum(file.filtered for file in manifest.read),
        skipped=sum(file.skipped for file in manifest.read),
        last_append=_append(runs[-1]) if len(runs) > 1 else None,
        rejected_by_reason=total(run.reasons for run in runs),
        repeated_ids=total(run.repeated_ids for run in runs),
        unreadable=total(run.unreadable for run in runs),
        missing_fields=_labelled((file.kind, file.missing_fields) for file in manifest.read),
        unused_fields=_labelled((file.kind, file.unused_fields) for file in manifest.read),
        parts=len(manifest.parts),
        size=sum(manifest.sizes.values()),
        settings=manifest.settings.to_json(),
        filters=runs[-1].recipe.filters,
        inputs=[file.file for file in manifest.read],
        files=manifest.read,
        passed_over=runs[-1].passed_over,
        cut_short=[file for run in runs for file in run.cut_short],
        models=model_names(root),
        derived=derived_names(root),
    )


def _append(run: Run) -> Append:
    reviews = [file for file in run.read if file.kind == "review"]
    return Append(sum(file.stored for file in reviews), sum(file.skipped for file in reviews))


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


def derived_names(root: Location) -> list[str]:
    return [folder.name for folder in (root / DERIVED).children() if (folder / RESULT_FILE).exists()]
