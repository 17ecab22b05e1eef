"""The options that decide which terms and columns a text has."""

import hashlib
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias, TypedDict

from yelpfe.checks import as_option, check_count
from yelpfe.errors import UsageError, YelpfeError
from yelpfe.text.forms import Forms, ShorteningTokenizer
from yelpfe.text.stop_words import recordable

if TYPE_CHECKING:
    from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer

    from yelpfe.text.strings import Strings

Tokenizer: TypeAlias = Callable[[str], list[str]]

DEFAULT_PATTERN = r"\w+|[!?]"
SKLEARN_PATTERN = r"(?u)\b\w\w+\b"
MAX_HASH_BITS = 26
MAX_NGRAM = 8
CHOICES = {"strip_accents": ("ascii", "unicode"), "stem": ("porter", "snowball")}
TOKENIZER_TRIAL = "We can't say the 2 Crème-brûlées were amazing, at $9.50 each!? :) See a_b.com...\nThe chefs ran"


class TextOptions(TypedDict, total=False):
    """What a caller may set. `TextSettings` has the defaults."""

    ngrams: tuple[int, int]
    hash_bits: int
    token_pattern: str
    tokenizer: Tokenizer | None
    keep_case: bool
    strip_accents: Literal["ascii", "unicode"] | None
    stop_words: str | os.PathLike[str] | Iterable[str] | None
    stem: Literal["porter", "snowball"] | None
    lemmatize: bool
    max_terms: int | None
    min_df: int | None
    pos: bool
    entities: bool
    food: bool
    readability: bool


@dataclass(frozen=True)
class Vocabulary:
    """The terms of a store that does not hash, in column order. They are read only where they are needed."""

    size: int
    digest: str
    read: "Callable[[], Strings] | None" = field(default=None, compare=False)


@dataclass(frozen=True)
class TextSettings:
    ngrams: tuple[int, int] = (1, 2)
    hash_bits: int = 20
    token_pattern: str = DEFAULT_PATTERN
    keep_case: bool = False
    strip_accents: str | None = None
    stop_words: str | tuple[str, ...] | None = None
    stem: str | None = None
    lemmatize: bool = False
    max_terms: int | None = None
    min_df: int | None = None
    pos: bool = False
    entities: bool = False
    food: bool = False
    readability: bool = False
    # A caller's function is never saved. A hash of what it makes of a trial text is, to tell it from another.
    tokenizer: Tokenizer | None = field(default=None, compare=False)
    tokenizer_check: str | None = None
    vocabulary: Vocabulary | None = None

    def __post_init__(self) -> None:
        match self.ngrams:
            case (int(shortest), int(longest)) if 1 <= shortest <= longest <= MAX_NGRAM:
                object.__setattr__(self, "ngrams", (shortest, longest))
            case _:
                raise UsageError(f"--ngrams takes a range within 1-{MAX_NGRAM}, such as 1-2, not {self.ngrams}.")
        object.__setattr__(self, "stop_words", recordable(self.stop_words))
        if self.tokenizer:
            tokens = repr(list(self.tokenizer(TOKENIZER_TRIAL)))
            object.__setattr__(self, "tokenizer_check", hashlib.sha256(tokens.encode()).hexdigest()[:16])
        self._check_pattern()
        self._check_values()

    def _check_pattern(self) -> None:
        try:
            groups = re.compile(self.token_pattern).groups
        except re.error as error:
            raise UsageError(f"--token-pattern {self.token_pattern!r} is not a regular expression: {error}.") from None
        if groups > 1:
            raise UsageError("--token-pattern may have one capturing group at most. Write the others as (?:...).")

    def _check_values(self) -> None:
        check_count("hash_bits", self.hash_bits, MAX_HASH_BITS)
        for name, choices in CHOICES.items():
            if getattr(self, name) not in (None, *choices):
                raise UsageError(f"{as_option(name)} is {' or '.join(choices)}, not {getattr(self, name)!r}.")
        check_count("max_terms", self.max_terms)
        check_count("min_df", self.min_df)
        if self.stem and self.lemmatize:
            raise UsageError("--stem and --lemmatize are two ways to the same end. Choose one.")

    def to_json(self) -> dict[str, Any]:
        document = {one.name: getattr(self, one.name) for one in fields(self) if one.name != "tokenizer"}
        vocabulary = self.vocabulary and {"size": self.vocabulary.size, "digest": self.vocabulary.digest}
        return document | {"vocabulary": vocabulary}

    @classmethod
    def from_json(cls, document: dict[str, Any]) -> Self:
        vocabulary = document.get("vocabulary")
        restored: dict[str, Any] = document | {"vocabulary": vocabulary and Vocabulary(**vocabulary)}
        return cls(**restored)

    @property
    def as_asked(self) -> Self:
        """Without what the job found out."""
        return replace(self, vocabulary=None)

    @property
    def is_hashed(self) -> bool:
        return self.max_terms is None and self.min_df is None

    @property
    def n_columns(self) -> int:
        if self.is_hashed:
            return 1 << self.hash_bits
        return self.vocabulary.size if self.vocabulary else 0

    @property
    def forms(self) -> Forms:
        return Forms(self.stop_words, self.stem, self.lemmatize)

    @property
    def lacks_tokenizer(self) -> bool:
        return self.tokenizer_check is not None and self.tokenizer is None

    def with_tokenizer(self, tokenizer: Tokenizer | None) -> Self:
        settings = replace(self, tokenizer=tokenizer) if tokenizer else self
        if settings != self:
            raise YelpfeError("This is not the tokenizer that the features were made with: it gives other tokens.")
        return settings

    def terms(self) -> "Strings":
        """The vocabulary."""
        if not (self.vocabulary and self.vocabulary.read):
            raise YelpfeError("These settings have no vocabulary at hand. Take them from an opened store or model.")
        return self.vocabulary.read()

    def vectorizer(self) -> "HashingVectorizer | CountVectorizer":
        """The scikit-learn vectorizer that gives the very same counts."""
        from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer

        analysis = self.analysis() | {"ngram_range": self.ngrams}
        if self.is_hashed:
            return HashingVectorizer(**analysis, n_features=self.n_columns, alternate_sign=False, norm=None)
        return CountVectorizer(**analysis, vocabulary=self.terms().to_python()).fit([])

    def analysis(self) -> dict[str, Any]:
        """scikit-learn's arguments for everything from a text to its tokens."""
        if self.lacks_tokenizer:
            raise YelpfeError(
                "These features were made with a tokenizer function, which is never saved. Pass it again, in Python: "
                "yelpfe.open(store, tokenizer=...) or yelpfe.load_model(folder, tokenizer=...)."
            )
        tokenizer, forms = self.tokenizer, self.forms
        if forms.shortens:
            tokenizer = ShorteningTokenizer(tokenizer or re.compile(self.token_pattern).findall, forms)
        return {
            "lowercase": not self.keep_case,
            "strip_accents": self.strip_accents,
            "token_pattern": None if tokenizer else self.token_pattern,
            "tokenizer": tokenizer,
            "stop_words": None if forms.shortens else sorted(forms.dropped) or None,
        }
