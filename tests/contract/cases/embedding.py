import numpy as np

import yelpfe
from tests.contract.case import Case
from tests.contract.planted import DISHES, cuisine_of


def check_planted(embedding, store):
    for first, *others in DISHES.values():
        assert {one.word for one in embedding.nearest(first, len(others))} == set(others)
    reviews = embedding.review_vectors().set_index("review_id")
    menus = embedding.transform(map(" ".join, DISHES.values()))
    closest = np.linalg.norm(reviews.to_numpy()[:, None] - menus, axis=2).argmin(axis=1)
    assert [list(DISHES)[number] for number in closest] == list(map(cuisine_of, reviews.index))


CASES = [
    Case(
        "embed",
        fit=lambda view, **compute: yelpfe.embed(view, dimensions=16, **compute),
        load=yelpfe.load_embedding,
        outcome=lambda embedding: [
            embedding.words,
            embedding.review_vectors().to_dict("list"),
            embedding.nearest("pizza").to_dicts(),
            embedding.transform(["Miso and tuna", ""]),
        ],
        check_planted=check_planted,
        command=("embed", "--dimensions", "16", "--epochs", "2", "--food", "--nearest", "pizza"),
        refusals={
            "has no word": lambda _, embedding: embedding.nearest(" ... "),
            "'piza' has no vector.*Did you mean 'pizza'": lambda _, embedding: embedding.nearest("piza"),
            "no result of `embed` named 'unknown'": lambda store, _: yelpfe.load_embedding(store, "unknown"),
        },
        is_repeatable=False,
    )
]
