"""The client's side of the feature job: run the blocks, finish the store's other files, commit."""

import functools
import itertools
from dataclasses import replace
from typing import Any

from yelpfe.engine import Engine, Handle, Progress
from yelpfe.errors import YelpfeError
from yelpfe.extraction import finishing
from yelpfe.extraction.drafts import Drafts, Receipt, is_finished
from yelpfe.extraction.repeats import count_repeats
from yelpfe.extraction.tasks import extract_block
from yelpfe.location import Location
from yelpfe.sources.account import total
from yelpfe.sources.blocks import Block
from yelpfe.sources.discovery import Inputs
from yelpfe.sources.intake import Intake
from yelpfe.sources.source import Source
from yelpfe.store import manifest as layout
from yelpfe.store.commit import commit, job_folder, unfinished_jobs
from yelpfe.store.filters import Filter
from yelpfe.store.frequencies import Frequencies, add_frequencies
from yelpfe.store.manifest import FileRead, Manifest, Part


def build(
    engine: Engine, root: Location, plan: Manifest, inputs: Inputs, wanted: Filter, previous: Manifest | None
) -> None:
    folder = job_folder(root, plan.fingerprint)
    for other in unfinished_jobs(root):
        if other != folder:
            other.remove_folder()
    folder.make_folder()
    with Intake(inputs, plan.block_size, folder) as intake:
        job = _Job(engine, folder, plan, intake, wanted)
        with engine.progress("Extracting features", intake.n_bytes, "bytes") as progress:
            frequencies = job.run_blocks(progress)
    manifest, drafts = job.finish(frequencies)
    commit(root, manifest, drafts, previous)


class _Job:
    def __init__(self, engine: Engine, folder: Location, plan: Manifest, intake: Intake, wanted: Filter) -> None:
        self._folder, self._plan, self._intake, self._wanted = folder, plan, intake, wanted
        self._runner = intake.runner(engine, writes=folder)
        self._done: dict[str, tuple[Block, Receipt]] = {}
        self._businesses = folder / layout.BUSINESSES
        self._businesses_kept: Handle[list[int]] | None = None

    def run_blocks(self, progress: Progress) -> Handle[Frequencies]:
        """Reviews wait for the businesses only if a filter needs them."""
        if self._wanted.needs_businesses:
            self._fold(("business",), None, progress)
            self._runner.fetch(self._join_businesses())
            frequencies = self._fold(
                ("review",), self._runner.submit(finishing.business_ids, self._businesses), progress
            )
        else:
            frequencies = self._fold(("business", "review"), None, progress)
        self._intake.close_books()
        self._intake.inputs.check_options(self._intake.sources)
        reviews = [receipt for _, receipt in self._finished("review")]
        if any(receipt.account.filtered for receipt in reviews) and not any(receipt.size for receipt in reviews):
            raise YelpfeError("No review matches the filters. Widen them, or drop one.")
        return frequencies

    def finish(self, frequencies: Handle[Frequencies]) -> tuple[Manifest, dict[str, Location]]:
        """Write the store's other files, on workers. Returns the manifest and the draft of each of its files."""
        runner, parts = self._runner, self._parts()
        n_reviews = sum(part.n_rows for part in parts)
        drafts = {path: self._folder / path for path in (layout.BUSINESSES, layout.WORDS, layout.TERMS)}
        businesses = self._join_businesses()
        repeats = runner.submit(count_repeats, [self._drafts(part.block).id_hashes for part in parts], n_reviews)
        tasks: list[Handle[Any]] = [
            runner.submit(finishing.write_words, frequencies, drafts[layout.WORDS]),
            runner.submit(finishing.write_terms, frequencies, n_reviews, drafts[layout.TERMS]),
        ]
        if rejects := self._reject_files():
            target = drafts[f"{layout.REJECTED}/records.jsonl"] = self._folder / "rejected.jsonl"
            tasks.append(runner.submit(finishing.join_rejects, rejects, target))
        kept = runner.fetch(businesses)
        repeated_businesses = runner.call(finishing.count_repeated_businesses, self._businesses)
        for task in tasks:
            runner.fetch(task)
        manifest = replace(
            self._with_accounts(kept),
            parts=parts,
            files={path: draft.size() for path, draft in drafts.items()},
            repeated_ids=total([{"review_id": runner.fetch(repeats), "business_id": repeated_businesses}]),
        )
        return manifest, drafts | {part.path: self._drafts(part.block).part for part in parts}

    def _fold(
        self, kinds: tuple[str, ...], business_ids: Handle[Any] | None, progress: Progress
    ) -> Handle[Frequencies]:
        def enter(block: Block) -> None:
            receipt = self._drafts(block.name).read_receipt()
            self._done[block.name] = block, receipt
            self._intake.enter(block, receipt.account)
            progress.advance(block.n_bytes)

        settings = self._plan.settings
        blocks = self._intake.blocks(self._runner, kinds, functools.partial(is_finished, self._folder))
        if (first := next(blocks, None)) is None:
            return self._runner.submit(Frequencies.empty, settings.n_columns)
        shared = settings, self._folder, self._wanted, business_ids
        blocks = itertools.chain([first], blocks)
        return self._runner.fold(extract_block, blocks, *shared, add=add_frequencies, on_done=enter)

    def _join_businesses(self) -> Handle[list[int]]:
        if self._businesses_kept is None:
            parts = [self._drafts(block.name).part for block in self._with_rows("business")]
            self._businesses_kept = self._runner.submit(
                finishing.join_businesses, parts, self._wanted, self._businesses
            )
        return self._businesses_kept

    def _parts(self) -> list[Part]:
        reviews = [(block, receipt) for block, receipt in self._finished("review") if receipt.size]
        digits = max(5, len(str(len(reviews))))
        return [
            Part(f"{layout.REVIEWS}/part-{n:0{digits}}.parquet", block.name, done.size, done.row_groups, done.n_terms)
            for n, (block, done) in enumerate(reviews)
        ]

    def _with_accounts(self, businesses_kept: list[int]) -> Manifest:
        stored = {name: receipt.n_rows for name, (_, receipt) in self._done.items()}
        stored |= {block.name: n for block, n in zip(self._with_rows("business"), businesses_kept, strict=True)}
        unreadable = [
            {f"{prefix}{name}": count for name, count in receipt.account.unreadable.items()}
            for kind, prefix in (("review", ""), ("business", "business."))
            for _, receipt in self._finished(kind)
        ]
        return replace(
            self._plan,
            read=[self._file_read(source, stored) for source in self._intake.sources],
            reasons=total(receipt.account.reasons for _, receipt in self._done.values()),
            unreadable=total(unreadable),
            passed_over=list(self._intake.passed_over),
            cut_short=self._intake.cut_short,
        )

    def _file_read(self, source: Source, stored: dict[str, int]) -> FileRead:
        receipts = {name: receipt for name, (block, receipt) in self._done.items() if block.source.name == source.name}
        present = {name for receipt in receipts.values() for name in receipt.account.present}
        return FileRead(
            source.name,
            source.layout.kind,
            read=sum(receipt.account.read for receipt in receipts.values()),
            stored=sum(stored[name] for name in receipts),
            rejected=sum(receipt.account.rejected for receipt in receipts.values()),
            filtered=sum(done.account.filtered + done.n_rows - stored[name] for name, done in receipts.items()),
            missing_fields=[name for name in source.layout.paths if name not in present],
            unused_fields=source.layout.unused,
        )

    def _reject_files(self) -> list[tuple[Location, int]]:
        before = self._intake.lines_before()
        return [(self._drafts(name).rejects, before[name]) for name in before if self._done[name][1].account.rejected]

    def _finished(self, kind: str) -> list[tuple[Block, Receipt]]:
        """In input order."""
        return [self._done[name] for name in sorted(self._done) if self._done[name][0].kind == kind]

    def _with_rows(self, kind: str) -> list[Block]:
        return [block for block, receipt in self._finished(kind) if receipt.size]

    def _drafts(self, block: str) -> Drafts:
        return Drafts(self._folder, block)
