"""Finds the files of a store that are missing or damaged, and makes lost parts again from their blocks."""

import functools
from dataclasses import replace

from yelpfe.engine import Engine, Needs
from yelpfe.errors import YelpfeError
from yelpfe.extraction import finishing
from yelpfe.extraction.drafts import Drafts
from yelpfe.extraction.repeats import stored_hashes
from yelpfe.extraction.tasks import extract_block
from yelpfe.extraction.workspace import workspace
from yelpfe.location import Location
from yelpfe.sources.discovery import Inputs
from yelpfe.sources.intake import Intake
from yelpfe.store.commit import Changes
from yelpfe.store.filters import Filter
from yelpfe.store.manifest import BUSINESSES, MANIFEST, Manifest, Part
from yelpfe.store.parquet import open_reader


def find_damage(engine: Engine, root: Location, stored: Manifest) -> set[str]:
    """Reads every page, as only its checksum shows a changed byte."""
    n_bytes, damaged = sum(stored.sizes.values()), set()
    telltale = root / MANIFEST
    runner = engine.runner(len(stored.parts), n_bytes, Needs(reads={telltale.url: telltale.size()}))
    with engine.progress("Checking the store", n_bytes, "bytes") as progress:
        for (path, size), is_intact in runner.map(_is_intact, stored.sizes.items(), root):
            damaged |= set() if is_intact else {path}
            progress.advance(size)
    return damaged


def _is_intact(sized: tuple[str, int], root: Location) -> bool:
    file, size = root / sized[0], sized[1]
    if not file.name.endswith(".parquet"):
        return file.exists() and file.size() == size
    try:
        with open_reader(file, size) as reader:
            for row_group in range(reader.num_row_groups):
                reader.read_row_group(row_group, use_threads=False)
    except YelpfeError:
        return False
    return True


def rebuild_parts(
    engine: Engine, root: Location, stored: Manifest, run: int, damaged: set[str], inputs: Inputs, wanted: Filter
) -> Changes:
    """The damaged parts of that run. The store's sums are still right, so they stay."""
    lost = {part.block: part for part in stored.parts if part.path in damaged and part.run == run}
    if not lost:
        raise YelpfeError(_beyond_this_run(root, stored, damaged))
    block_size, earlier = stored.runs[run].recipe.block_size, stored.before(run).parts
    with workspace(root, f"{stored.fingerprint}-{run}") as folder, Intake(inputs, block_size, folder) as intake:
        runner = intake.runner(engine, folder)
        business_ids = runner.submit(finishing.business_ids, root / BUSINESSES, wanted)
        shared = stored.settings, folder, wanted, business_ids, runner.submit(stored_hashes, root, earlier)
        blocks = intake.blocks(runner, ("review",), functools.partial(_is_not_among, frozenset(lost)))
        with engine.progress("Repairing", len(lost), "parts") as progress:
            for _ in runner.as_finished(extract_block, (block for block in blocks if block.name in lost), *shared):
                progress.advance(1)
    drafts = {part.path: Drafts(folder, block) for block, part in lost.items()}
    parts = [_as_rebuilt(part, drafts[part.path]) if part.path in drafts else part for part in stored.parts]
    shortfall = _beyond_this_run(root, stored, left) if (left := damaged - drafts.keys()) else None
    return Changes(replace(stored, parts=parts), {path: draft.part for path, draft in drafts.items()}, shortfall)


def _is_not_among(lost: frozenset[str], block: str) -> bool:
    return block not in lost


def _as_rebuilt(part: Part, drafts: Drafts) -> Part:
    """Another release of Arrow may write the same rows in other bytes."""
    receipt = drafts.read_receipt()
    if (receipt.n_rows, receipt.n_terms) != (part.n_rows, part.n_terms):
        raise YelpfeError(f"{part.path} can't be repaired: its input now gives other rows. Add --overwrite.")
    return replace(part, size=receipt.size, row_groups=receipt.row_groups)


def _beyond_this_run(root: Location, stored: Manifest, damaged: set[str]) -> str:
    for part in stored.parts:
        if part.path in damaged:
            made_from = ", ".join(file["url"] for file in stored.runs[part.run].recipe.inputs)
            return f"{root / part.path} is missing or damaged. To repair it, repeat the command that read {made_from}."
    return f"{root / min(damaged)} is missing or damaged. Build the store again from all its inputs, with --overwrite."
