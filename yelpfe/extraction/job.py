"""The client's side of the feature job: plan the blocks, run them, commit."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Unpack

from yelpfe.engine import ComputeOptions, Engine, Handle, Runner, open_engine
from yelpfe.errors import YelpfeError
from yelpfe.extraction import finishing
from yelpfe.extraction.tasks import Drafts, Receipt, extract_block
from yelpfe.location import Location, PathLike
from yelpfe.sources import Block, Inputs, cut_blocks, discover
from yelpfe.store import manifest as layout
from yelpfe.store.commit import check_writable, commit, job_folder, settle, unfinished_jobs
from yelpfe.store.frequencies import Frequencies, add_frequencies
from yelpfe.store.lock import locked
from yelpfe.store.manifest import Manifest, Part
from yelpfe.store.view import Store
from yelpfe.text.settings import DEFAULT_PATTERN, TextSettings
from yelpfe.units import parse_size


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
    **compute: Unpack[ComputeOptions],
) -> Store:
    """Turn review and business files into a feature store in the folder `output`.

    The same call again resumes an interrupted job, and does nothing if the store is whole. Other input or settings
    are refused unless `overwrite` is set.
    """
    settings = TextSettings(ngrams, hash_bits, token_pattern, keep_case)
    root, block_bytes = Location.of(output), parse_size(block_size, "--block-size")
    with open_engine(compute) as engine:
        found = discover(inputs)
        plan = Manifest(settings, block_bytes, [asdict(file) for file in found.files], passed_over=[*found.passed_over])
        check_writable(root)
        with locked(root):
            previous = settle(root) if (root / layout.MANIFEST).exists() else None
            if overwrite or not _is_done(root, plan, previous):
                _build(engine, root, plan, found, previous)
    return Store(root)


def _is_done(root: Location, plan: Manifest, previous: Manifest | None) -> bool:
    if previous is None:
        return False
    if previous.fingerprint != plan.fingerprint:
        cause = "other input, or input that has changed since" if previous.inputs != plan.inputs else "other settings"
        raise YelpfeError(f"{root} already holds a store, made from {cause}. Add --overwrite to replace it.")
    return all((root / path).exists() and (root / path).size() == size for path, size in previous.sizes.items())


def _build(engine: Engine, root: Location, plan: Manifest, inputs: Inputs, previous: Manifest | None) -> None:
    job = job_folder(root, plan.fingerprint)
    for other in unfinished_jobs(root):
        if other != job:
            other.remove_folder()
    job.make_folder()
    blocks = cut_blocks(inputs, plan.block_size)
    n_bytes = sum(block.n_bytes for block in blocks)
    runner = engine.runner(math.ceil(n_bytes / plan.block_size), n_bytes)
    with engine.progress("Extracting features", n_bytes, "bytes") as progress:
        frequencies = runner.fold(
            extract_block,
            blocks,
            plan.settings,
            job,
            add=add_frequencies,
            on_done=lambda block: progress.advance(block.n_bytes),
        )
    receipts = {block: Drafts(job, block.name).read_receipt() for block in blocks}
    manifest = _with_receipts(plan, receipts)
    drafts = _finish(runner, job, manifest, receipts, frequencies)
    manifest = replace(manifest, files={path: draft.size() for path, draft in drafts.items()})
    commit(root, manifest, drafts | {part.path: Drafts(job, part.block).part for part in manifest.parts}, previous)


def _with_receipts(plan: Manifest, receipts: dict[Block, Receipt]) -> Manifest:
    reviews = [(block, receipt) for block, receipt in receipts.items() if block.file.kind == "review" and receipt.size]
    digits = max(5, len(str(len(reviews))))
    return replace(
        plan,
        parts=[
            Part(f"{layout.REVIEWS}/part-{n:0{digits}}.parquet", block.name, done.size, done.row_groups, done.n_terms)
            for n, (block, done) in enumerate(reviews)
        ],
        businesses=sum(sum(done.row_groups) for block, done in receipts.items() if block.file.kind == "business"),
        rejected=sum(done.n_rejects for done in receipts.values()),
        unreadable=dict(sum((Counter(done.unreadable) for done in receipts.values()), Counter())),
    )


def _finish(
    runner: Runner, job: Location, manifest: Manifest, receipts: dict[Block, Receipt], frequencies: Handle[Frequencies]
) -> dict[str, Location]:
    """Write the store's other files, on workers. Returns the draft of each."""
    drafts = {path: job / path for path in (layout.BUSINESSES, layout.WORDS, layout.TERMS)}
    businesses = [Drafts(job, b.name).part for b, done in receipts.items() if b.file.kind == "business" and done.size]
    tasks = [
        runner.submit(finishing.join_businesses, businesses, drafts[layout.BUSINESSES]),
        runner.submit(finishing.write_words, frequencies, drafts[layout.WORDS]),
        runner.submit(finishing.write_terms, frequencies, manifest.reviews, drafts[layout.TERMS]),
    ]
    if manifest.rejected:
        target = drafts[f"{layout.REJECTED}/records.jsonl"] = job / "rejected.jsonl"
        tasks.append(runner.submit(finishing.join_rejects, _reject_files(job, receipts), target))
    for task in tasks:
        runner.fetch(task)
    return drafts


def _reject_files(job: Location, receipts: dict[Block, Receipt]) -> list[tuple[Location, int]]:
    files = []
    lines_before: Counter[str] = Counter()
    for block, receipt in receipts.items():
        if receipt.n_rejects:
            files.append((Drafts(job, block.name).rejects, lines_before[block.file.url]))
        lines_before[block.file.url] += receipt.n_lines
    return files
