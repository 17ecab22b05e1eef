"""What a store holds, from its manifest alone."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from yelpfe.location import Location, PathLike
from yelpfe.store.commit import read_manifest
from yelpfe.store.manifest import MODELS

if TYPE_CHECKING:
    from yelpfe.store.view import View

MODEL_FILE = "model.json"


@dataclass(frozen=True)
class Info:
    store: str
    reviews: int
    businesses: int
    rejected: int
    unreadable: dict[str, int]
    parts: int
    size: int
    settings: dict[str, Any]
    inputs: list[str]
    passed_over: list[str]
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
        unreadable=manifest.unreadable,
        parts=len(manifest.parts),
        size=sum(manifest.sizes.values()),
        settings=asdict(manifest.settings),
        inputs=[file["url"] for file in manifest.inputs],
        passed_over=manifest.passed_over,
        models=model_names(root),
    )


def root_of(store: "PathLike | View") -> Location:
    root: Location | None = getattr(store, "location", None)
    return root or Location.of(store)  # type: ignore[arg-type]


def model_names(root: Location) -> list[str]:
    return [folder.name for folder in (root / MODELS).children() if (folder / MODEL_FILE).exists()]
