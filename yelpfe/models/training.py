"""`train`: fit a model on a view's training rows, score it on the test rows, and save it."""

import importlib
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Literal, Unpack

import numpy as np

from yelpfe.engine import ComputeOptions, Handle, open_engine
from yelpfe.errors import UsageError
from yelpfe.location import PathLike
from yelpfe.models.examples import Source, take_census, tasks_over
from yelpfe.models.groups import GROUPS, check_no_leak, check_stored, chosen_from
from yelpfe.models.job import Job, Problem
from yelpfe.models.linear import Linear
from yelpfe.models.model import Model
from yelpfe.models.scores import Scores, Tally
from yelpfe.models.storage import DEFAULT_NAME, model_folder, save_model
from yelpfe.models.strongest import strongest_terms
from yelpfe.models.survey import survey
from yelpfe.store.manifest import check_name
from yelpfe.store.parquet import counts_from_arrow
from yelpfe.store.scan import Piece, rows_in
from yelpfe.store.targets import Names, Target
from yelpfe.store.view import View, as_view

# Each module has `fit(job) -> Handle[Linear]`.
LEARNERS = {"sgd": "yelpfe.models.sgd", "nb": "yelpfe.models.naive_bayes"}


@dataclass(frozen=True)
class Training:
    """The options of `train`, checked before any work is done."""

    model: str = "sgd"
    target: str = "stars"
    name: str = DEFAULT_NAME
    group: Names = None
    against: Names = None
    with_: Names = None
    split: str | date | None = None
    test_size: float = 0.2
    class_weight: str | None = None
    penalty: str | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.model not in LEARNERS:
            raise UsageError(f"--model is one of {', '.join(LEARNERS)}, not {self.model!r}.")
        if self.class_weight not in (None, "balanced"):
            raise UsageError(f"--class-weight can only be balanced, not {self.class_weight!r}.")
        if not 0 <= self.seed < 2**32:
            raise UsageError(f"--seed takes a number from 0 to {2**32 - 1}, not {self.seed}.")
        check_name(self.name)
        if self.penalty not in (None, "l1", "l2"):
            raise UsageError(f"--penalty is l1 or l2, not {self.penalty!r}.")
        if self.model == "nb" and (self.groups or self.penalty):
            option = "--with" if self.groups else "--penalty"
            raise UsageError(f"Naive Bayes only counts terms, so it takes no {option}. Use --model sgd.")
        self.predicted.split(self.split, self.test_size)
        check_no_leak(self.groups, self.predicted)

    @cached_property
    def predicted(self) -> Target:
        return Target.of(self.target, self.group, self.against)

    @cached_property
    def groups(self) -> tuple[str, ...]:
        return chosen_from(GROUPS, self.with_, "--with")


def train(
    store: PathLike | View,
    *,
    model: Literal["sgd", "nb"] = "sgd",
    target: str = "stars",
    name: str = DEFAULT_NAME,
    group: Names = None,
    against: Names = None,
    with_: Names = None,
    split: str | date | None = None,
    test_size: float = 0.2,
    class_weight: Literal["balanced"] | None = None,
    penalty: Literal["l1", "l2"] | None = None,
    seed: int = 0,
    **compute: Unpack[ComputeOptions],
) -> Model:
    """Fit a classifier out of core, score it on the test rows, and save it in the store as `models/NAME`.

    `target` is "stars", "five-star", "polarity", any column of classes, "business.COLUMN", or "category" with the
    categories of `group` and perhaps `against`. `with_` names groups of columns to use beside the terms. `split` is
    "review", "user" or "business", for a hash of that id, or a date from which on all reviews are test rows. By
    default it is "business" for a business's target, and else "review".
    """
    options = Training(model, target, name, group, against, with_, split, test_size, class_weight, penalty, seed)
    view = as_view(store)
    source = Source(view.scan, options.predicted, options.predicted.split(split, test_size))
    source.target.check(view.schema, source.businesses)
    check_stored(options.groups, view.schema, view.manifest.businesses)
    with open_engine(compute) as engine:
        runner = engine.runner(*view.extent)
        census = take_census(engine, runner, view, source)
        sizes = np.array(list(census.class_sizes.values()))
        covariates = survey(engine, runner, source, census, options.groups)
        is_balanced = class_weight == "balanced"
        problem = Problem(source, view.settings, census.classes, sizes, is_balanced, seed, penalty or "l2", covariates)
        fitted = _fit_and_score(Job(problem, census, engine, runner), view, options)
    save_model(fitted, model_folder(view.location, name))
    return fitted


def _fit_and_score(job: Job, view: View, options: Training) -> Model:
    problem, runner, source = job.problem, job.runner, job.problem.source
    linear = importlib.import_module(LEARNERS[options.model]).fit(job)
    terms = runner.submit(strongest_terms, linear, job.census.pieces, problem)
    tally = _score_test_rows(job, view.pieces, linear) if source.split.has_test_rows else Tally()
    model = Model(
        options.name,
        options.model,
        problem.settings,
        source.target,
        source.split,
        problem.classes,
        problem.class_sizes.tolist(),
        runner.fetch(linear),
        view.manifest.rows_digest,
        terms=runner.fetch(terms),
        covariates=problem.covariates,
        filters=[one.to_json() for one in source.scan.filters],
    )
    return replace(model, scores=Scores.of(tally, model.target, model.commonest_class))


def _score_test_rows(job: Job, pieces: list[Piece], linear: Handle[Linear]) -> Tally:
    total = Tally()
    with job.engine.progress("Scoring", rows_in(pieces)) as progress:
        for group, tally in job.runner.map(_tally, tasks_over(pieces), linear, job.problem):
            total += tally
            progress.advance(rows_in(group))
    return total


def _tally(pieces: list[Piece], linear: Linear, problem: Problem) -> Tally:
    total = Tally()
    for piece in pieces:
        examples = problem.source.testing(piece, problem.inputs(linear.scheme))
        added = problem.covariates.scores(
            linear.covariate_coef, examples.table, examples.rows, problem.source.businesses
        )
        probabilities = linear.probabilities(counts_from_arrow(examples.table), examples.rows, added)
        total += Tally.of(examples.labels, probabilities, problem.classes, problem.source.target)
    return total
