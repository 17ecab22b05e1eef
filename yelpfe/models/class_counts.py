"""Sums of term counts for each class: all that Naive Bayes needs, and what SGD's weighting is made from."""

import numpy as np

from yelpfe.compiled import Array, kernel
from yelpfe.text.counts import Counts


def add_by_class(totals: Array, counts: Counts, rows: Array, classes: Array, *, presence_only: bool) -> None:
    """Add the given rows to `totals[class]`, which is uint32. With `presence_only` a row adds 1 for each term."""
    order = np.argsort(classes, kind="stable")  # one class at a time keeps its totals in cache
    _add_by_class(totals, *counts.read_only(), rows[order], classes[order], presence_only)


@kernel
def _add_by_class(
    totals: Array, offsets: Array, term_ids: Array, term_counts: Array, rows: Array, classes: Array, presence_only: bool
) -> None:
    for number in range(len(rows)):
        of_class = totals[classes[number]]
        for i in range(np.uint32(offsets[rows[number]]), np.uint32(offsets[rows[number] + 1])):
            of_class[np.uint32(term_ids[i])] += 1 if presence_only else term_counts[i]
