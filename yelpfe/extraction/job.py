"""`extract`: decide whether the feature job has to run, and run it under the store's lock."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any, Unpack, cast

from yelpfe.engine import ComputeOptions, open_engine
from yelpfe.errors import UsageError, YelpfeError
from yelpfe.extraction.building import build
from yelpfe.extraction.tasks import feature_names
from yelpfe.location import Location, PathLike
from yelpfe.sources.discovery import Inputs, discover
from yelpfe.sources.options import Reading, ReadOptions
from yelpfe.store import manifest as layout
from yelpfe.store.commit import check_writable, settle
from yelpfe.store.filters import Filter, FilterOptions
from yelpfe.store.lock import locked
from yelpfe.store.manifest import Manifest
from yelpfe.store.view import Store
from yelpfe.text.settings import DEFAULT_PATTERN, TextSettings
from yelpfe.units import parse_size

INPUT_OPTIONS = ReadOptions.__optional_keys__ | FilterOptions.__optional_keys__


class ExtractOptions(ReadOptions, FilterOptions, ComputeOptions, total=False):
    """How the files are read, which of their rows are kept, and where the job runs."""


def extract(
    inputs: PathLike | Iterable[PathLike],
    output: PathLike,
    *,
    ngrams: tuple[int, int] = (1, 2),
    hash_bits: int = 20,
    token_pattern: str = DEFAULT_PATTERN,
    keep_case: bool = False,
    block_size: int | str = "32MB",
    overwrite: bool = False,
    **options: Unpack[ExtractOptions],
) -> Store:
    """Turn review and business files into a feature store in the folder `output`.

    The same call again resumes an interrupted job, and does nothing if the store is whole. Other input or settings
    are refused unless `overwrite` is set.
    """
    settings = TextSettings(ngrams, hash_bits, token_pattern, keep_case)
    root, block_bytes = Location.of(output), parse_size(block_size, "--block-size")
    reading = Reading.of(options)
    wanted = Filter.of(**_only(options, FilterOptions.__optional_keys__))
    if reading.keep and (taken := set(reading.keep) & set(feature_names(settings))):
        raise UsageError(f"--keep can't carry {taken.pop()} along: the store has a column of that name.")
    with open_engine(cast(ComputeOptions, _only(options, options.keys() - INPUT_OPTIONS))) as engine:
        found = discover(inputs, reading)
        found.check_options()
        plan = _plan(settings, block_bytes, found, wanted)
        check_writable(root)
        with locked(root):
            previous = settle(root) if (root / layout.MANIFEST).exists() else None
            if overwrite or not _is_done(root, plan, previous):
                build(engine, root, plan, found, wanted, previous)
    return Store(root)


def _only(options: Mapping[str, Any], names: Iterable[str]) -> dict[str, Any]:
    return {name: options[name] for name in names if name in options}


def _plan(settings: TextSettings, block_size: int, inputs: Inputs, wanted: Filter) -> Manifest:
    files = [{"url": file.url, "size": file.size, "version": file.version} for file in inputs.files]
    reading = {name: value for name, value in asdict(inputs.reading).items() if value and name != "limit"}
    return Manifest(settings, block_size, files, reading, wanted.to_json())


def _is_done(root: Location, plan: Manifest, previous: Manifest | None) -> bool:
    if previous is None:
        return False
    if previous.fingerprint != plan.fingerprint:
        cause = "other input, or input that has changed since" if previous.inputs != plan.inputs else "other settings"
        raise YelpfeError(f"{root} already holds a store, made from {cause}. Add --overwrite to replace it.")
    return all((root / path).exists() and (root / path).size() == size for path, size in previous.sizes.items())
