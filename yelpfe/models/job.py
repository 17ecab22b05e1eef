"""What a learner is given."""

from dataclasses import dataclass

from yelpfe.compiled import Array
from yelpfe.engine import Engine, Runner
from yelpfe.models.examples import Census, Source
from yelpfe.store.targets import Label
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

    @property
    def n_rows(self) -> int:
        return int(self.class_sizes.sum())


@dataclass(frozen=True)
class Job:
    problem: Problem
    census: Census
    engine: Engine
    runner: Runner
