"""The files that one block leaves in the job's folder."""

from dataclasses import dataclass, field

from yelpfe.location import Location
from yelpfe.sources.account import Account


@dataclass
class Receipt:
    """Written last, so a block that has one is finished."""

    row_groups: list[int] = field(default_factory=list)
    size: int = 0
    n_terms: int = 0
    account: Account = field(default_factory=Account)

    @property
    def n_rows(self) -> int:
        return sum(self.row_groups)


@dataclass(frozen=True)
class Drafts:
    job: Location
    block: str

    @property
    def part(self) -> Location:
        return self.job / f"{self.block}.parquet"

    @property
    def businesses(self) -> Location:
        """In place of a part, and in Arrow's own format: they are soon read again, to be joined."""
        return self.job / f"{self.block}.businesses"

    @property
    def frequencies(self) -> Location:
        return self.job / f"{self.block}.arrow"

    @property
    def id_hashes(self) -> Location:
        return self.job / f"{self.block}.ids"

    @property
    def terms(self) -> Location:
        """The block's n-grams and their counts, where a vocabulary is to be chosen."""
        return self.job / f"{self.block}.terms"

    @property
    def rejects(self) -> Location:
        return self.job / f"{self.block}.rejected"

    @property
    def receipt(self) -> Location:
        return self.job / f"{self.block}.json"

    @property
    def second_pass(self) -> "Drafts":
        return Drafts(self.job, f"{self.block}-counted")

    def read_receipt(self) -> Receipt:
        document = self.receipt.read_json()
        return Receipt(**document | {"account": Account(**document["account"])})


def is_finished(job: Location, block: str) -> bool:
    drafts = Drafts(job, block)
    return has_part(drafts) and drafts.frequencies.exists()


def has_part(drafts: Drafts) -> bool:
    """False too for a part that was lost or cut short since its receipt was written."""
    try:
        size = drafts.read_receipt().size
        return not size or (drafts.part if drafts.part.exists() else drafts.businesses).size() == size
    except (FileNotFoundError, ValueError):
        return False
