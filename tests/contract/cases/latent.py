import numpy as np
from sklearn.neighbors import NearestCentroid

import yelpfe
from tests.contract.case import Case
from tests.contract.planted import DISHES, cuisine_of

TEXTS = [" ".join(dishes[:3]) for dishes in DISHES.values()]


def check_vectors(reduction, store):
    vectors = reduction.vectors().set_index("review_id")
    cuisines = vectors.index.map(cuisine_of)
    classifier = NearestCentroid().fit(vectors.to_numpy(), cuisines)
    assert classifier.score(vectors.to_numpy(), cuisines) == 1
    assert list(classifier.predict(reduction.transform(TEXTS))) == list(DISHES)


def check_topics(found, store):
    labels, numbers = found.labels(), dict(zip(DISHES, found.assign(TEXTS), strict=True))
    assert len(set(numbers.values())) == len(DISHES)
    assert list(labels.topic) == [numbers[cuisine_of(review)] for review in labels.review_id]
    for cuisine, number in numbers.items():
        assert set(found.topics[number].words[:6]) == set(DISHES[cuisine])
        assert {cuisine_of(review.review_id) for review in found.topics[number].typical} == {cuisine}


def described(result):
    return {key: value for key, value in result.to_json().items() if key != "path"}


def reduction(name, *arguments, **options):
    return Case(
        name,
        fit=lambda view, **compute: yelpfe.reduce(view, 8, name=name, **options, **compute),
        load=lambda store: yelpfe.load_reduction(store, name),
        outcome=lambda one: [described(one), one.vectors().to_dict("list"), one.transform([*TEXTS, ""])],
        check_planted=check_vectors,
        command=("reduce", "--components", "8", *arguments),
        refusals={
            "no result of `reduce` named 'unknown'": lambda store, _: yelpfe.load_reduction(store, "unknown"),
            "Text 0 is None": lambda _, one: one.transform([None]),
        },
    )


CASES = [
    reduction("lsa"),
    reduction("sparse-pca", "--then", "sparse-pca", "--then-components", "3", then="sparse-pca", then_components=3),
    Case(
        "topics",
        fit=lambda view, **compute: yelpfe.topics(view, 4, **compute),
        load=yelpfe.load_topics,
        outcome=lambda one: [described(one), one.labels().to_dict("list"), np.array(one.centres), one.assign(TEXTS)],
        check_planted=check_topics,
        command=("topics", "-k", "4"),
        refusals={
            "no result of `topics` named 'unknown'": lambda store, _: yelpfe.load_topics(store, "unknown"),
            "list of texts": lambda _, one: one.assign(""),
        },
    ),
]
