"""What became of the records of one block."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from yelpfe.sources.rejects import Reject
from yelpfe.tallies import total

SHOWN_REJECTS = 3
SHOWN_CHARACTERS = 80


@dataclass
class Account:
    """Only plain values, as it is part of a block's receipt."""

    read: int = 0
    filtered: int = 0
    skipped: int = 0
    n_lines: int = 0
    reasons: dict[str, int] = field(default_factory=dict)  # rejects for each
    first_rejects: list[dict[str, Any]] = field(default_factory=list)
    unreadable: dict[str, int] = field(default_factory=dict)  # values made null, by field
    present: list[str] = field(default_factory=list)  # fields that had a value

    @property
    def rejected(self) -> int:
        return sum(self.reasons.values())

    def enter(self, rejects: list[Reject], unreadable: Mapping[str, int], present: Iterable[str] = ()) -> None:
        self.reasons = total([self.reasons, Counter(reject.reason for reject in rejects)])
        shown = rejects[: SHOWN_REJECTS - len(self.first_rejects)]
        self.first_rejects += [asdict(replace(one, record=one.record[:SHOWN_CHARACTERS])) for one in shown]
        self.unreadable = total([self.unreadable, unreadable])
        self.present = sorted({*self.present, *present})
