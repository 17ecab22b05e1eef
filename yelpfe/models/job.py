"""What a learner is given."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from yelpfe.compiled import Array
from yelpfe.engine import Engine, Handle, Runner
from yelpfe.models.covariates import Covariates
from yelpfe.models.examples import Census, Source, tasks_over
from yelpfe.store.frequencies import add_counts
from yelpfe.store.scan import Portion, rows_in
from yelpfe.store.targets import Label
from yelpfe.store.weighting import ModelScheme, columns_for
from yelpfe.text.settings import TextSettings


@dataclass(frozen=True)
class Problem:
    """The part that tasks carry to workers."""

    source: Source
    settings: TextSettings
    classes: list[Label]
    class_sizes: Array
    is_balanced: bool
    seed: int
    penalty: str
    covariates: Covariates
    uses_terms: bool
    n_trees: int

    @property
    def n_rows(self) -> int:
        return int(self.class_sizes.sum())

    def inputs(self, scheme: ModelScheme) -> list[str]:
        """The stored columns that a model looks at."""
        return [*columns_for(scheme), *self.covariates.inputs]


@dataclass(frozen=True)
class Job:
    problem: Problem
    census: Census
    engine: Engine
    runner: Runner

    @cached_property
    def shared(self) -> Handle[Problem]:
        """The problem, as an argument of tasks. With vectors it is megabytes, which then reach each worker once."""
        return self.runner.share(self.problem)

    def sum_over(
        self, pieces: list[Portion], title: str, count: Callable[[list[Portion], Problem], Array]
    ) -> Handle[Array]:
        """`count` gives an array of unsigned integers for some of the pieces."""
        with self.engine.progress(title, rows_in(pieces)) as progress:
            return self.runner.fold(
                count,
                tasks_over(pieces),
                self.shared,
                add=add_counts,
                on_done=lambda done: progress.advance(rows_in(done)),
            )
