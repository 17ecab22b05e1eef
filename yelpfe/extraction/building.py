"""The client's side of the feature job: run the blocks, finish the store's other files, commit."""

import functools
import itertools
from dataclasses import replace
from typing import Any

from yelpfe.engine import Engine, Handle, Progress
from yelpfe.errors import YelpfeError
from yelpfe.extraction import finishing
from yelpfe.extraction.drafts import Drafts, Receipt, is_finished
from yelpfe.extraction.repeats import count_repeats, stored_hashes
from yelpfe.extraction.tasks import count_with_vocabulary, extract_block
from yelpfe.extraction.vocabulary import choose_vocabulary
from yelpfe.extraction.workspace import workspace
from yelpfe.location import Location
from yelpfe.sources.blocks import Block
from yelpfe.sources.discovery import Inputs
from yelpfe.sources.intake import Intake
from yelpfe.sources.source import Source
from yelpfe.store import manifest as layout
from yelpfe.store.commit import Changes
from yelpfe.store.filters import Filter
from yelpfe.store.frequencies import Frequencies, add_frequencies
from yelpfe.store.manifest import FileRead, Manifest, Part, Run
from yelpfe.store.vocabulary import with_vocabulary_in
from yelpfe.tallies import total
from yelpfe.text.settings import TextSettings

# A store takes about as much as its JSON, and half that with very short reviews. Only a sure lack stops a job.
LEAST_STORE_PER_INPUT_BYTE = 0.45


def build(engine: Engine, root: Location, plan: Manifest, inputs: Inputs, wanted: Filter) -> Changes:
    """Carry out the last run of `plan`, on top of the parts it has."""
    with workspace(root, plan.fingerprint) as folder, Intake(inputs, plan.runs[-1].recipe.block_size, folder) as intake:
        job = _Job(engine, root, folder, plan, intake, wanted)
        with engine.progress("Extracting features", intake.n_bytes, "bytes") as progress:
            frequencies = job.run_blocks(progress)
        if not plan.settings.is_hashed:
            job.count_with_vocabulary(engine)
        return job.finish(frequencies)


def disk_needed(inputs: Inputs, folder: Location) -> int:
    written = sum(file.size() for file in folder.children() if file.name.endswith(".parquet")) if folder.is_local else 0
    return int(LEAST_STORE_PER_INPUT_BYTE * inputs.unpacked_size) - written


def _modules(settings: TextSettings) -> tuple[str, ...]:
    """That workers need beyond the usual ones."""
    return ("nltk",) * bool(settings.stem) + ("spacy", "en_core_web_sm") * settings.entities


class _Job:
    def __init__(
        self, engine: Engine, root: Location, folder: Location, plan: Manifest, intake: Intake, wanted: Filter
    ) -> None:
        self._root, self._folder, self._plan, self._intake, self._wanted = root, folder, plan, intake, wanted
        self._number = len(plan.runs) - 1
        is_all_new = not wanted.columns and not self._number
        self._runner = intake.runner(
            engine, folder, disk_needed(intake.inputs, folder) if is_all_new else 0, _modules(plan.settings)
        )
        self._stored_ids = self._runner.submit(stored_hashes, root, plan.parts) if plan.parts else None
        self._done: dict[str, tuple[Block, Receipt]] = {}
        self._businesses = folder / layout.BUSINESSES
        self._joined: Handle[list[finishing.Joined]] | None = None

    def run_blocks(self, progress: Progress) -> Handle[Frequencies]:
        """Reviews wait for the businesses only if a filter needs them."""
        if self._wanted.needs_businesses:
            self._fold(("business",), None, progress)
            self._runner.fetch(self._join_businesses())
            frequencies = self._fold(
                ("review",), self._runner.submit(finishing.business_ids, self._businesses, self._wanted), progress
            )
        else:
            frequencies = self._fold(("business", "review"), None, progress)
        self._intake.close_books()
        self._intake.inputs.check_options(self._intake.sources)
        reviews = [receipt for _, receipt in self._finished("review")]
        if any(done.account.filtered for done in reviews) and not any(done.size or self._number for done in reviews):
            raise YelpfeError("No review matches the filters. Widen them, or drop one.")
        return frequencies

    def count_with_vocabulary(self, engine: Engine) -> None:
        """Choose the terms from what the blocks spilled, then give each part its counts."""
        blocks = {self._drafts(block.name): block for block in self._with_rows("review")}
        if not blocks:
            raise YelpfeError(
                "--max-terms and --min-df choose terms from reviews, and the input has none. "
                "Give a review file too, or drop those options."
            )
        n_reviews = sum(self._done[block.name][1].n_rows for block in blocks.values())
        spills, terms = [drafts.terms for drafts in blocks], self._folder / layout.TERMS
        vocabulary = choose_vocabulary(engine, self._runner, spills, self._plan.settings, n_reviews, terms)
        settings = with_vocabulary_in(terms, replace(self._plan.settings, vocabulary=vocabulary))
        self._plan = replace(self._plan, settings=settings)
        with engine.progress("Counting terms", n_reviews) as progress:
            for drafts, receipt in self._runner.map(count_with_vocabulary, blocks, settings):
                self._done[drafts.block] = blocks[drafts], receipt
                progress.advance(receipt.n_rows)

    def finish(self, frequencies: Handle[Frequencies]) -> Changes:
        """Write the store's other files, on workers."""
        runner, parts = self._runner, self._parts()
        n_reviews = sum(part.n_rows for part in parts)
        if self._number:
            frequencies = runner.submit(finishing.add_to_stored, frequencies, self._root)
        drafts = {path: self._folder / path for path in (layout.BUSINESSES, layout.WORDS, layout.TERMS)}
        businesses = self._join_businesses()
        repeats = runner.submit(count_repeats, [self._drafts(part.block).id_hashes for part in parts], n_reviews)
        tasks: list[Handle[Any]] = [runner.submit(finishing.write_words, frequencies, drafts[layout.WORDS])]
        if self._plan.settings.is_hashed:
            n_stored = self._plan.reviews + n_reviews
            tasks.append(runner.submit(finishing.write_terms, frequencies, n_stored, drafts[layout.TERMS]))
        if rejects := self._reject_files():
            name = f"append-{self._number}" if self._number else "records"
            target = drafts[f"{layout.REJECTED}/{name}.jsonl"] = self._folder / "rejected.jsonl"
            tasks.append(runner.submit(finishing.join_rejects, rejects, target))
        joined = runner.fetch(businesses)
        repeated_businesses = runner.call(finishing.count_repeated_businesses, self._businesses, self._plan.businesses)
        for task in tasks:
            runner.fetch(task)
        repeated_ids = total([{"review_id": runner.fetch(repeats), "business_id": repeated_businesses}])
        manifest = replace(
            self._plan,
            runs=[*self._plan.runs[:-1], replace(self._run(joined), repeated_ids=repeated_ids)],
            parts=self._plan.parts + parts,
            files=self._plan.files | {path: draft.size() for path, draft in drafts.items()},
        )
        return Changes(manifest, drafts | {part.path: self._final_part(part.block) for part in parts})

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
        shared = settings, self._folder, self._wanted, business_ids, self._stored_ids
        blocks = itertools.chain([first], blocks)
        return self._runner.fold(extract_block, blocks, *shared, add=add_frequencies, on_done=enter)

    def _join_businesses(self) -> Handle[list[finishing.Joined]]:
        if self._joined is None:
            earlier = self._root / layout.BUSINESSES if self._number else None
            parts = [self._drafts(block.name).businesses for block in self._with_rows("business")]
            self._joined = self._runner.submit(
                finishing.join_businesses, earlier, parts, self._wanted, self._businesses
            )
        return self._joined

    def _parts(self) -> list[Part]:
        reviews = [(block, receipt) for block, receipt in self._finished("review") if receipt.size]
        if len(self._plan.parts) + len(reviews) > layout.MAX_PARTS:
            raise YelpfeError(f"A store holds {layout.MAX_PARTS:,} parts at most. Raise --block-size.")
        return [
            Part(layout.part_path(number), self._number, block.name, done.size, done.row_groups, done.n_terms)
            for number, (block, done) in enumerate(reviews, len(self._plan.parts))
        ]

    def _run(self, businesses: list[finishing.Joined]) -> Run:
        fates = {name: finishing.Joined(done.n_rows, done.account.skipped) for name, (_, done) in self._done.items()}
        fates |= {block.name: fate for block, fate in zip(self._with_rows("business"), businesses, strict=True)}
        unreadable = [
            {f"{prefix}{name}": count for name, count in receipt.account.unreadable.items()}
            for kind, prefix in (("review", ""), ("business", "business."))
            for _, receipt in self._finished(kind)
        ]
        return Run(
            self._plan.runs[-1].recipe,
            read=[self._file_read(source, fates) for source in self._intake.sources],
            reasons=total(receipt.account.reasons for _, receipt in self._done.values()),
            unreadable=total(unreadable),
            passed_over=list(self._intake.passed_over),
            cut_short=self._intake.cut_short,
        )

    def _file_read(self, source: Source, fates: dict[str, finishing.Joined]) -> FileRead:
        receipts = {name: receipt for name, (block, receipt) in self._done.items() if block.source.name == source.name}
        present = {name for receipt in receipts.values() for name in receipt.account.present}
        read = sum(receipt.account.read for receipt in receipts.values())
        rejected = sum(receipt.account.rejected for receipt in receipts.values())
        arrived = sum(done.account.filtered + done.account.skipped + done.n_rows for done in receipts.values())
        stored, skipped = sum(fates[name].stored for name in receipts), sum(fates[name].skipped for name in receipts)
        return FileRead(
            source.name,
            source.layout.kind,
            read=read,
            stored=stored,
            rejected=rejected,
            filtered=arrived - stored - skipped,
            skipped=skipped,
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

    def _final_part(self, block: str) -> Location:
        return (self._drafts(block) if self._plan.settings.is_hashed else self._drafts(block).second_pass).part

    def _drafts(self, block: str) -> Drafts:
        return Drafts(self._folder, block)
