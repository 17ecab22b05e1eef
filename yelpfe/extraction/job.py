"""`extract`: decide whether to build, append or repair, and do it under the store's lock."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Unpack, cast

from yelpfe.engine import ComputeOptions, Engine, open_engine
from yelpfe.errors import UsageError, YelpfeError
from yelpfe.extraction.building import build
from yelpfe.extraction.repair import find_damage, rebuild_parts
from yelpfe.extraction.tasks import feature_names
from yelpfe.extraction.workspace import refuse_other_jobs
from yelpfe.location import Location, PathLike
from yelpfe.sources.discovery import Inputs, discover
from yelpfe.sources.options import Reading, ReadOptions
from yelpfe.store import manifest as layout
from yelpfe.store.commit import Changes, check_writable, commit, read_manifest, settle
from yelpfe.store.filters import Filter, FilterOptions
from yelpfe.store.lock import locked
from yelpfe.store.manifest import Manifest, Recipe
from yelpfe.store.view import Store
from yelpfe.text.settings import TextOptions, TextSettings, as_option
from yelpfe.units import parse_size

DEFAULT_BLOCK_SIZE = "32MB"
STORE_OPTIONS = TextOptions.__optional_keys__ | ReadOptions.__optional_keys__ | FilterOptions.__optional_keys__


class ExtractOptions(TextOptions, ReadOptions, FilterOptions, ComputeOptions, total=False):
    """Which features are made, how the files are read, which of their rows are kept, and where the job runs."""


def extract(
    inputs: PathLike | Iterable[PathLike],
    output: PathLike,
    *,
    block_size: int | str = DEFAULT_BLOCK_SIZE,
    append: bool = False,
    overwrite: bool = False,
    **options: Unpack[ExtractOptions],
) -> Store:
    """Turn review and business files into a feature store in the folder `output`.

    The options are those of `yelpfe features`: `ngrams=(1, 2)`, `hash_bits=20`, `city="Tampa"`, `workers=4` and so on.
    The same call again resumes an interrupted job, or checks a whole store and repairs it. Other input or settings
    are refused, unless `overwrite` is set to replace the store or `append` to add to it.
    """
    if append and overwrite:
        raise UsageError("--append adds to a store and --overwrite replaces it. Choose one.")
    root, block_bytes = Location.of(output), parse_size(block_size, "--block-size")
    given = _only(options, TextOptions.__optional_keys__)
    settings, reading = TextSettings(**given), Reading.of(options)
    wanted = Filter.of(**_only(options, FilterOptions.__optional_keys__))
    if append and (root / layout.MANIFEST).exists():
        settings, reading = _as_stored(root, read_manifest(root), given, reading)
    if settings.entities:
        from yelpfe.text.entities import check_installed

        check_installed()
    if reading.keep and (taken := set(reading.keep) & set(feature_names(settings))):
        raise UsageError(f"--keep can't carry {taken.pop()} along: the store has a column of that name.")
    with open_engine(cast(ComputeOptions, _only(options, options.keys() - STORE_OPTIONS))) as engine:
        found = discover(inputs, reading)
        found.check_options()
        check_writable(root)
        request = _Request(engine, root, settings, _recipe(block_bytes, found, wanted), found, wanted)
        with locked(root) as check_lock:
            previous = settle(root) if (root / layout.MANIFEST).exists() else None
            if changes := request.from_scratch() if overwrite else request.on_top_of(previous, append):
                check_lock()
                commit(root, changes, previous)
    return Store(root, settings.tokenizer)


def _only(options: Mapping[str, Any], names: Iterable[str]) -> dict[str, Any]:
    return {name: options[name] for name in names if name in options}


def _as_stored(
    root: Location, stored: Manifest, given: dict[str, Any], reading: Reading
) -> tuple[TextSettings, Reading]:
    """An append takes the store's settings and kept columns. Any that it names must agree."""
    if not stored.settings.is_hashed:
        raise YelpfeError(
            f"{root} has an exact vocabulary, which new reviews would change, so it takes no --append. "
            "Build it again from all the input with --overwrite, or build a hashed store."
        )
    keep = stored.runs[0].recipe.reading.get("keep", [])
    settings = stored.settings.with_tokenizer(given.get("tokenizer"))
    asked = replace(settings, **given)
    conflicts = [name for name in given if getattr(asked, name) != getattr(settings, name)]
    if conflicts or (reading.keep and set(reading.keep) != set(keep)):
        option = as_option(next(iter(conflicts), "keep"))
        raise YelpfeError(f"{root} was made with other settings: its {option} differs. Leave that out to append.")
    return settings, replace(reading, keep=keep)


def _recipe(block_size: int, inputs: Inputs, wanted: Filter) -> Recipe:
    files = [{"url": file.url, "size": file.size, "version": file.version} for file in inputs.files]
    reading = {name: value for name, value in asdict(inputs.reading).items() if value and name != "limit"}
    return Recipe(files, block_size, reading, wanted.to_json())


@dataclass(frozen=True)
class _Request:
    engine: Engine
    root: Location
    settings: TextSettings
    recipe: Recipe
    inputs: Inputs
    wanted: Filter

    def from_scratch(self) -> Changes:
        return self._build(Manifest(self.settings))

    def on_top_of(self, stored: Manifest | None, append: bool) -> Changes | None:
        """None if there is nothing to do."""
        if stored is None:
            refuse_other_jobs(self.root, Manifest(self.settings).followed_by(self.recipe).fingerprint)
            return self.from_scratch()
        recipes = [run.recipe for run in stored.runs] if self.settings == stored.settings.as_asked else []
        if self.recipe in (recipes[1:] if append else recipes[:1]):
            return self._mend(stored, recipes.index(self.recipe, int(append)))
        if append and recipes:
            return self._build(replace(stored, settings=self.settings))
        is_same_input = self.recipe.inputs == stored.runs[0].recipe.inputs
        raise YelpfeError(
            f"{self.root} already holds a store, made from "
            f"{'other settings' if is_same_input else 'other input, or input that has changed since'}. "
            "Add --overwrite to replace it, or --append to add to it."
        )

    def _build(self, base: Manifest) -> Changes:
        return build(self.engine, self.root, base.followed_by(self.recipe), self.inputs, self.wanted)

    def _mend(self, stored: Manifest, run: int) -> Changes | None:
        damaged = find_damage(self.engine, self.root, stored)
        if not damaged:
            return None
        if len(stored.runs) == 1 and (damaged & stored.files.keys() or not stored.settings.is_hashed):
            return self.from_scratch()
        stored = replace(stored, settings=self.settings)  # with the tokenizer, if there is one
        return rebuild_parts(self.engine, self.root, stored, run, damaged, self.inputs, self.wanted)
