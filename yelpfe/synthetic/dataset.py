"""Writes the review file and the business file, and never harms files that are already there."""

import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from yelpfe.errors import UsageError, YelpfeError
from yelpfe.synthetic.business_records import business_lines
from yelpfe.synthetic.population import Population, Tally
from yelpfe.synthetic.prose import Grammar
from yelpfe.synthetic.review_records import review_lines

REVIEW_FILE = "yelp_academic_dataset_review.json"
BUSINESS_FILE = "yelp_academic_dataset_business.json"
_FILES = (BUSINESS_FILE, REVIEW_FILE)

# Random numbers are drawn a batch at a time, so another size would give other data for the same seed.
_BATCH_REVIEWS = 5_000


@dataclass(frozen=True)
class Generated:
    """Where the files are, and how many distinct reviews, businesses and users they hold."""

    directory: Path
    reviews: int
    businesses: int
    users: int


def generate(
    directory: str | os.PathLike[str],
    *,
    reviews: int = 20_000,
    seed: int = 0,
    overwrite: bool = False,
    on_progress: Callable[[int], None] | None = None,
) -> Generated:
    """Write invented reviews, and the businesses they are about, into `directory`.

    The same `reviews` and `seed` give the same files. Their names are Yelp's own, so existing ones are
    replaced only with `overwrite`. `on_progress` is called with the number of reviews just written.
    """
    if reviews < 1:
        raise UsageError(f"The number of reviews must be at least 1, not {reviews}.")
    if seed < 0:
        raise UsageError(f"The seed must be at least 0, not {seed}.")
    folder = Path(directory)
    try:
        if not overwrite:
            _refuse_existing_files(folder)
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".generating-", dir=folder) as staging:
            tally = _write_files(Path(staging), reviews, seed, on_progress)
            if not overwrite:
                _refuse_existing_files(folder)  # a download may have arrived during a long run
            for name in _FILES:
                Path(staging, name).replace(folder / name)
    except OSError as error:
        raise YelpfeError(f"Can't write to {folder}: {error.strerror or error}. Choose another folder.") from error
    return Generated(folder, reviews, businesses=tally.businesses, users=tally.users)


def _refuse_existing_files(folder: Path) -> None:
    for name in _FILES:
        # lexists also sees a link to a dataset on a drive that is not mounted.
        if os.path.lexists(folder / name):
            raise YelpfeError(
                f"{folder / name} already exists and may be real data. "
                "Choose another folder, or use --overwrite to replace it."
            )


def _write_files(folder: Path, reviews: int, seed: int, on_progress: Callable[[int], None] | None) -> Tally:
    rng = np.random.default_rng([seed, reviews])  # datasets of different sizes then share no ids
    population = Population.invent(rng, reviews)
    grammar = Grammar()
    tally = Tally(population)
    with (folder / REVIEW_FILE).open("wb") as file:
        for start in range(0, reviews, _BATCH_REVIEWS):
            count = min(_BATCH_REVIEWS, reviews - start)
            visits = population.draw_visits(rng, count)
            file.write(review_lines(rng, population, visits, grammar))
            tally.add(visits)
            if on_progress is not None:
                on_progress(count)
    # Businesses come last, as their stars and review counts sum up the reviews.
    with (folder / BUSINESS_FILE).open("wb") as file:
        file.writelines(business_lines(rng, population, tally))
    return tally
