"""`extract`: decide whether to build, append or repair, and do it under the store's lock."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Unpack

from yelpfe.engine import ComputeOptions, Engine, compute_among, open_engine
from yelpfe.errors import UsageError, YelpfeError
from yelpfe.extraction.appending import inherit_filters, inherit_reading, inherit_settings
from yelpfe.extraction.building import build
from yelpfe.extraction.repair import find_damage, rebuild_parts
from yelpfe.extraction.tasks import feature_names
from yelpfe.extraction.workspace import refuse_other_jobs
from yelpfe.location import Location, PathLike
from yelpfe.sources.discovery import Inputs, discover
from yelpfe.sources.options import Reading, ReadOptions
from yelpfe.store import manifest as layout
from yelpfe.store.commit import Changes, check_writable, commit, read_manifest, settle
from yelpfe.store.filters import MOST_REVIEWED, Filter, FilterOptions
from yelpfe.store.lock import locked
from yelpfe.store.manifest import Manifest, Recipe
from yelpfe.store.view import Store
from yelpfe.text.settings import TextOptions, TextSettings
from yelpfe.units import parse_size

DEFAULT_BLOCK_SIZE = "32MB"
ENTITIES_BLOCK_SIZE = "2MB"  # spaCy would take minutes over a usual block, while other workers stood idle
STORE_OPTIONS = TextOptions.__optional_keys__ | ReadOptions.__optional_keys__ | FilterOptions.__optional_keys__


class ExtractOptions(TextOptions, ReadOptions, FilterOptions, ComputeOptions, total=False):
    """Which features are made, how the files are read, which of their rows are kept, and where the job runs."""


def extract(
    inputs: PathLike | Iterable[PathLike],
    output: PathLike,
    *,
    block_size: int | str | None = None,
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
    root = Location.of(output)
    settings, reading, wanted = _read_options(options, root, append)
    usual_size = ENTITIES_BLOCK_SIZE if settings.entities else DEFAULT_BLOCK_SIZE
    block_bytes = parse_size(usual_size if block_size is None else block_size, "--block-size")
    with open_engine(compute_among(options, STORE_OPTIONS)) as engine:
        found = discover(inputs, reading)
        found.check_options()
        check_writable(root)
        request = _Request(engine, root, settings, _recipe(block_bytes, found, wanted), found, wanted)
        with locked(root) as check_lock:
            previous = settle(root) if (root / layout.MANIFEST).exists() else None
            if changes := request.from_scratch() if overwrite else request.on_top_of(previous, append):
                check_lock()
                commit(root, changes, previous)
                if changes.shortfall:
                    raise YelpfeError(changes.shortfall)
    return Store(root, settings.tokenizer)


def _only(options: Mapping[str, Any], names: Iterable[str]) -> dict[str, Any]:
    return {name: options[name] for name in names if name in options}


def _read_options(options: ExtractOptions, root: Location, append: bool) -> tuple[TextSettings, Reading, Filter]:
    text, filters = (_only(options, group.__optional_keys__) for group in (TextOptions, FilterOptions))
    settings, reading = TextSettings(**text), Reading.of(options)
    if append and (root / layout.MANIFEST).exists():
        stored = read_manifest(root)
        settings, reading = inherit_settings(root, stored, text), inherit_reading(root, stored, reading)
        filters = inherit_filters(stored, filters)
    if settings.entities:
        from yelpfe.text.entities import check_installed

        check_installed()
    if reading.keep and (taken := set(reading.keep) & set(feature_names(settings))):
        raise UsageError(f"--keep can't carry {taken.pop()} along: the store has a column of that name.")
    wanted = Filter.of(**filters)
    if MOST_REVIEWED in wanted.business:
        raise UsageError(f"Which business is the {MOST_REVIEWED} shows only in a store. Give it to a later command.")
    return settings, reading, wanted


def _recipe(block_size: int, inputs: Inputs, wanted: Filter) -> Recipe:
    files = [{"url": file.url, "size": file.size, "version": file.version} for file in inputs.files]
    reading = {
        name: value for name in ("field", "keep", "encoding", "date_order") if (value := getattr(inputs.reading, name))
    }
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
            mended = self._mend(stored, 0) if self.recipe == recipes[0] else None  # an append may have made the store
            return mended or self._build(replace(stored, settings=self.settings))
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
