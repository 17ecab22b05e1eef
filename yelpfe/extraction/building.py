"""The client's side of the feature job: run the blocks, finish the store's other files, commit."""

import functools
import itertools
from dataclasses import replace
from typing import Any

from yelpfe.engine import Engine, Handle, Progress
from yelpfe.errors import YelpfeError
from yelpfe.extraction import finishing
from yelpfe.extraction.books import Books
from yelpfe.extraction.drafts import Drafts, is_finished
from yelpfe.extraction.repeats import count_repeats, stored_hashes
from yelpfe.extraction.tasks import count_with_vocabulary, extract_block
from yelpfe.extraction.vocabulary import choose_vocabulary
from yelpfe.extraction.workspace import workspace
from yelpfe.location import Location
from yelpfe.sources.blocks import Block
from yelpfe.sources.discovery import Inputs
from yelpfe.sources.intake import Intake
from yelpfe.store import manifest as layout
from yelpfe.store.commit import Changes
from yelpfe.store.filters import Filter
from yelpfe.store.frequencies import Frequencies, add_frequencies
from yelpfe.store.manifest import Manifest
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
        self._books = Books(intake)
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
        self._books.close()
        if self._books.n_filtered_reviews and not self._books.n_reviews and not self._number:
            raise YelpfeError("No review matches the filters. Widen them, or drop one.")
        return frequencies

    def count_with_vocabulary(self, engine: Engine) -> None:
        """Choose the terms from what the blocks spilled, then give each part its counts."""
        blocks = {self._drafts(block.name): block for block in self._books.with_rows("review")}
        if not blocks:
            raise YelpfeError(
                "--max-terms and --min-df choose terms from reviews, and the input has none. "
                "Give a review file too, or drop those options."
            )
        n_reviews = self._books.n_reviews
        spills, terms = [drafts.terms for drafts in blocks], self._folder / layout.TERMS
        vocabulary = choose_vocabulary(engine, self._runner, spills, self._plan.settings, n_reviews, terms)
        settings = with_vocabulary_in(terms, replace(self._plan.settings, vocabulary=vocabulary))
        self._plan = replace(self._plan, settings=settings)
        with engine.progress("Counting terms", n_reviews) as progress:
            for drafts, receipt in self._runner.map(count_with_vocabulary, blocks, settings):
                self._books.amend(blocks[drafts], receipt)
                progress.advance(receipt.n_rows)

    def finish(self, frequencies: Handle[Frequencies]) -> Changes:
        """Write the store's other files, on workers."""
        runner, parts, n_reviews = self._runner, self._books.parts(self._plan), self._books.n_reviews
        if self._number:
            frequencies = runner.submit(finishing.add_to_stored, frequencies, self._root)
        drafts = {path: self._folder / path for path in (layout.BUSINESSES, layout.WORDS, layout.TERMS)}
        businesses = self._join_businesses()
        repeats = runner.submit(count_repeats, [self._drafts(part.block).id_hashes for part in parts], n_reviews)
        tasks: list[Handle[Any]] = [runner.submit(finishing.write_words, frequencies, drafts[layout.WORDS])]
        if self._plan.settings.is_hashed:
            n_stored = self._plan.reviews + n_reviews
            tasks.append(runner.submit(finishing.write_terms, frequencies, n_stored, drafts[layout.TERMS]))
        if rejects := [(self._drafts(block).rejects, before) for block, before in self._books.with_rejects().items()]:
            name = f"append-{self._number}" if self._number else "records"
            target = drafts[f"{layout.REJECTED}/{name}.jsonl"] = self._folder / "rejected.jsonl"
            tasks.append(runner.submit(finishing.join_rejects, rejects, target))
        run = self._books.run(self._plan.runs[-1].recipe, runner.fetch(businesses))
        repeated_businesses = runner.call(finishing.count_repeated_businesses, self._businesses, self._plan.businesses)
        for task in tasks:
            runner.fetch(task)
        repeated_ids = total([{"review_id": runner.fetch(repeats), "business_id": repeated_businesses}])
        manifest = replace(
            self._plan,
            runs=[*self._plan.runs[:-1], replace(run, repeated_ids=repeated_ids)],
            parts=self._plan.parts + parts,
            files=self._plan.files | {path: draft.size() for path, draft in drafts.items()},
        )
        return Changes(manifest, drafts | {part.path: self._final_part(part.block) for part in parts})

    def _fold(
        self, kinds: tuple[str, ...], business_ids: Handle[Any] | None, progress: Progress
    ) -> Handle[Frequencies]:
        def enter(block: Block) -> None:
            self._books.enter(block, self._drafts(block.name).read_receipt())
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
            parts = [self._drafts(block.name).businesses for block in self._books.with_rows("business")]
            self._joined = self._runner.submit(
                finishing.join_businesses, earlier, parts, self._wanted, self._businesses
            )
        return self._joined

    def _final_part(self, block: str) -> Location:
        return (self._drafts(block) if self._plan.settings.is_hashed else self._drafts(block).second_pass).part

    def _drafts(self, block: str) -> Drafts:
        return Drafts(self._folder, block)
