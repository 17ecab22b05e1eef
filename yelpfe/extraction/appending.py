"""What an append takes over from its store, so that the new rows are of a piece with the old."""

from dataclasses import replace
from typing import Any

from yelpfe.checks import as_option
from yelpfe.errors import YelpfeError
from yelpfe.location import Location
from yelpfe.sources.options import Reading
from yelpfe.store.manifest import Manifest
from yelpfe.text.settings import TextSettings

# Not the dates: an append is most often of the time after them.
LASTING_FILTERS = ("city", "state", "category", "business", "sample")


def inherit_settings(root: Location, stored: Manifest, given: dict[str, Any]) -> TextSettings:
    """Those that are given must agree with the store's."""
    if not stored.settings.is_hashed:
        raise YelpfeError(
            f"{root} has an exact vocabulary, which new reviews would change, so it takes no --append. "
            "Build it again from all the input with --overwrite, or build a hashed store."
        )
    settings = stored.settings.with_tokenizer(given.get("tokenizer"))
    asked = replace(settings, **given)
    for name in given:
        if getattr(asked, name) != getattr(settings, name):
            raise _conflict(root, name)
    return settings


def inherit_reading(root: Location, stored: Manifest, given: Reading) -> Reading:
    """The kept columns, which new rows may lack, and the names of fields unless others are given."""
    first = stored.runs[0].recipe.reading
    if given.keep and set(given.keep) != set(first.get("keep", [])):
        raise _conflict(root, "keep")
    return replace(given, keep=first.get("keep", []), may_lack_kept=True, field=given.field or first.get("field", {}))


def inherit_filters(stored: Manifest, given: dict[str, Any]) -> dict[str, Any]:
    """A store of one city stays one, unless the append names other cities."""
    first = stored.runs[0].recipe.filters
    inherited = {name: first[name] for name in LASTING_FILTERS if name in first and given.get(name) is None}
    return given | inherited | ({"seed": first.get("seed", 0)} if "sample" in inherited else {})


def _conflict(root: Location, name: str) -> YelpfeError:
    return YelpfeError(f"{root} was made with other settings: its {as_option(name)} differs. Leave that out to append.")
