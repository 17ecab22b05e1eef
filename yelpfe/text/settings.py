"""The options that decide which terms a text has."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self, TypedDict

from yelpfe.errors import UsageError

if TYPE_CHECKING:
    from sklearn.feature_extraction.text import HashingVectorizer

DEFAULT_PATTERN = r"\w+|[!?]"
SKLEARN_PATTERN = r"(?u)\b\w\w+\b"
MAX_HASH_BITS = 26
MAX_NGRAM = 8


class TextOptions(TypedDict, total=False):
    """The fields of `TextSettings`, which has their defaults."""

    ngrams: tuple[int, int]
    hash_bits: int
    token_pattern: str
    keep_case: bool


@dataclass(frozen=True)
class TextSettings:
    ngrams: tuple[int, int] = (1, 2)
    hash_bits: int = 20
    token_pattern: str = DEFAULT_PATTERN
    keep_case: bool = False

    def __post_init__(self) -> None:
        match self.ngrams:
            case (int(shortest), int(longest)) if 1 <= shortest <= longest <= MAX_NGRAM:
                object.__setattr__(self, "ngrams", (shortest, longest))
            case _:
                raise UsageError(f"--ngrams takes a range within 1-{MAX_NGRAM}, such as 1-2, not {self.ngrams}.")
        if not 1 <= self.hash_bits <= MAX_HASH_BITS:
            raise UsageError(f"--hash-bits takes a number from 1 to {MAX_HASH_BITS}, not {self.hash_bits}.")
        try:
            groups = re.compile(self.token_pattern).groups
        except re.error as error:
            raise UsageError(f"--token-pattern {self.token_pattern!r} is not a regular expression: {error}.") from None
        if groups > 1:
            raise UsageError("--token-pattern may have one capturing group at most. Write the others as (?:...).")

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        frozen: dict[str, Any] = {name: tuple(v) if isinstance(v, list) else v for name, v in fields.items()}
        return cls(**frozen)

    @property
    def n_columns(self) -> int:
        return 1 << self.hash_bits

    def vectorizer(self) -> "HashingVectorizer":
        """The scikit-learn vectorizer that gives the very same counts."""
        from sklearn.feature_extraction.text import HashingVectorizer

        return HashingVectorizer(
            token_pattern=self.token_pattern,
            lowercase=not self.keep_case,
            ngram_range=self.ngrams,
            n_features=self.n_columns,
            alternate_sign=False,
            norm=None,
        )
