"""The options of `train`, checked before any work is done."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

from yelpfe.checks import check_count, check_seed
from yelpfe.errors import UsageError
from yelpfe.models.groups import GROUPS, LSA, OF_VECTORS, WORD_MEANS, check_no_leak, chosen_from, holds_target
from yelpfe.store.manifest import check_name
from yelpfe.store.split import Split
from yelpfe.store.targets import Names, Target

DEFAULT_NAME = "default"
DEFAULT_COMPONENTS, MAX_COMPONENTS = 100, 500
DEFAULT_TREES, MAX_TREES = 100, 1000
GROUPS_OF_A_FOREST = ("statistics", LSA)
# Model -> the options that mean nothing to it, and why.
IGNORED = {
    "sgd": (("--trees",), "The default model is linear"),
    "nb": (("--with", "--no-terms", "--penalty", "--trees"), "Naive Bayes only counts terms"),
    "forest": (("--penalty",), "A forest has no weights"),
}


@dataclass(frozen=True, kw_only=True)
class Training:
    model: str = "sgd"
    target: str = "stars"
    name: str = DEFAULT_NAME
    group: Names = None
    against: Names = None
    with_: Names = None
    terms: bool = True
    components: int | None = None
    trees: int | None = None
    split: str | date | None = None
    test_size: float = 0.2
    class_weight: str | None = None
    penalty: str | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        self._check_each()
        self._check_together()
        self.predicted.split(self.split, self.test_size)
        check_no_leak(self.groups, self.predicted)
        if self.uses_word_vectors:
            from yelpfe.embedding.skip_gram import check_installed

            check_installed()

    @cached_property
    def predicted(self) -> Target:
        return Target.of(self.target, self.group, self.against)

    @property
    def test_split(self) -> Split:
        return self.predicted.split(self.split, self.test_size)

    @cached_property
    def groups(self) -> tuple[str, ...]:
        implied = [group for group in GROUPS_OF_A_FOREST if self.is_forest and not holds_target(group, self.predicted)]
        return chosen_from(GROUPS, [*chosen_from(GROUPS, self.with_, "--with"), *implied], "--with")

    @property
    def is_forest(self) -> bool:
        return self.model == "forest"

    @property
    def uses_terms(self) -> bool:
        return self.terms and not self.is_forest

    @property
    def uses_vectors(self) -> bool:
        return any(group in OF_VECTORS for group in self.groups)

    @property
    def uses_word_vectors(self) -> bool:
        return any(group in WORD_MEANS for group in self.groups)

    @property
    def n_components(self) -> int:
        return self.components or DEFAULT_COMPONENTS

    def _check_each(self) -> None:
        if self.model not in IGNORED:
            raise UsageError(f"--model is one of {', '.join(IGNORED)}, not {self.model!r}.")
        if self.class_weight not in (None, "balanced"):
            raise UsageError(f"--class-weight can only be balanced, not {self.class_weight!r}.")
        if self.penalty not in (None, "l1", "l2"):
            raise UsageError(f"--penalty is l1 or l2, not {self.penalty!r}.")
        check_seed(self.seed)
        check_count("components", self.components, MAX_COMPONENTS)
        check_count("trees", self.trees, MAX_TREES)
        check_name(self.name)

    def _check_together(self) -> None:
        given = {"--with": self.groups, "--no-terms": not self.terms, "--penalty": self.penalty, "--trees": self.trees}
        ignored, reason = IGNORED[self.model]
        for option in filter(given.get, ignored):
            other = "forest" if option == "--trees" else "sgd"
            raise UsageError(f"{reason}, so it takes no {option}. Use --model {other}.")
        if not (self.terms or self.groups):
            raise UsageError("--no-terms leaves nothing to learn from. Add columns, such as --with lsa.")
        if self.components and not self.uses_vectors:
            raise UsageError("--components is the length of a review's vectors. Add --with lsa or --with embedding.")
