"""The receipts of a job's blocks, and what they add up to in the manifest."""

from yelpfe.errors import YelpfeError
from yelpfe.extraction.drafts import Receipt
from yelpfe.extraction.finishing import Joined
from yelpfe.sources.blocks import Block
from yelpfe.sources.intake import Intake
from yelpfe.sources.source import Source
from yelpfe.store import manifest as layout
from yelpfe.store.manifest import FileRead, Manifest, Part, Recipe, Run
from yelpfe.tallies import total


class Books:
    def __init__(self, intake: Intake) -> None:
        self._intake = intake
        self._done: dict[str, tuple[Block, Receipt]] = {}

    def enter(self, block: Block, receipt: Receipt) -> None:
        self._done[block.name] = block, receipt
        self._intake.enter(block, receipt.account)

    def amend(self, block: Block, receipt: Receipt) -> None:
        """For a block whose part was written again, from the same records."""
        self._done[block.name] = block, receipt

    def close(self) -> None:
        """When every block has been entered. Fails if the input as a whole won't do."""
        self._intake.close_books()
        self._intake.inputs.check_options(self._intake.sources)

    @property
    def n_reviews(self) -> int:
        return sum(receipt.n_rows for _, receipt in self._finished("review"))

    @property
    def n_filtered_reviews(self) -> int:
        return sum(receipt.account.filtered for _, receipt in self._finished("review"))

    def with_rows(self, kind: str) -> list[Block]:
        return [block for block, receipt in self._finished(kind) if receipt.size]

    def with_rejects(self) -> dict[str, int]:
        """For each block that has any, by name, the lines of its source that precede it."""
        before = self._intake.lines_before()
        return {name: before[name] for name in before if self._done[name][1].account.rejected}

    def parts(self, plan: Manifest) -> list[Part]:
        """Those that the last run of `plan` adds to it."""
        reviews = [(block, receipt) for block, receipt in self._finished("review") if receipt.size]
        if len(plan.parts) + len(reviews) > layout.MAX_PARTS:
            raise YelpfeError(f"A store holds {layout.MAX_PARTS:,} parts at most. Raise --block-size.")
        return [
            Part(layout.part_path(number), len(plan.runs) - 1, block.name, done.size, done.row_groups, done.n_terms)
            for number, (block, done) in enumerate(reviews, len(plan.parts))
        ]

    def run(self, recipe: Recipe, businesses: list[Joined]) -> Run:
        """`businesses` has an entry for each of their blocks with rows."""
        fates = {name: Joined(done.n_rows, done.account.skipped) for name, (_, done) in self._done.items()}
        fates |= {block.name: fate for block, fate in zip(self.with_rows("business"), businesses, strict=True)}
        unreadable = [
            {f"{prefix}{name}": count for name, count in receipt.account.unreadable.items()}
            for kind, prefix in (("review", ""), ("business", "business."))
            for _, receipt in self._finished(kind)
        ]
        return Run(
            recipe,
            read=[self._file_read(source, fates) for source in self._intake.sources],
            reasons=total(receipt.account.reasons for _, receipt in self._done.values()),
            unreadable=total(unreadable),
            passed_over=list(self._intake.passed_over),
            cut_short=self._intake.cut_short,
        )

    def _file_read(self, source: Source, fates: dict[str, Joined]) -> FileRead:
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

    def _finished(self, kind: str) -> list[tuple[Block, Receipt]]:
        """In input order."""
        return [self._done[name] for name in sorted(self._done) if self._done[name][0].kind == kind]
