"""scikit-learn's RandomForestClassifier, in memory, with the columns and settings of the store's model `forest`.

The peer is spared fitting the LSA, which yelpfe's time includes: it takes the columns from that model.
"""

import argparse
import time

import numpy as np
from sklearn.ensemble import RandomForestClassifier

import yelpfe
from yelpfe.models.forest import ROWS_PER_TREE, smallest_leaf
from yelpfe.models.forest_model import ForestModel
from yelpfe.store.view import Store


def main(store: Store, workers: int) -> None:
    ours = yelpfe.load_model(store, "forest")
    assert isinstance(ours, ForestModel)
    pieces = [
        (ours.covariates.of_stored(table).astype(np.float32), table["stars"].to_numpy(), ours.split.is_test(table))
        for table in store.tables([*ours.inputs, "stars", ours.split.column])
    ]
    X, stars, is_test = map(np.concatenate, zip(*pieces, strict=True))
    started, n_drawn = time.monotonic(), min(ours.training_rows, ROWS_PER_TREE)
    model = RandomForestClassifier(
        len(ours.forest.roots),
        max_samples=n_drawn,
        min_samples_leaf=smallest_leaf(n_drawn, len(ours.classes)),
        n_jobs=workers,
        random_state=0,
    )
    accuracy = model.fit(X[~is_test], stars[~is_test]).score(X[is_test], stars[is_test])
    seconds = time.monotonic() - started
    print(f"accuracy {accuracy:.4f}, yelpfe's {ours.scores.accuracy:.4f}; {seconds:.0f} s to fit and score")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("store", type=yelpfe.open)
    parser.add_argument("--workers", type=int, required=True)
    main(**vars(parser.parse_args()))
