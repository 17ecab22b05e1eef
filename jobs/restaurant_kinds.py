"""Which kind of restaurant is a review about? Word2vec vectors of all its words, against those of its food words."""

import pandas as pd
from command_line import launch, show
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import yelpfe

KINDS = {"Burgers", "Italian", "Japanese", "Mexican", "Steakhouses"}
MOST_REVIEWS = 100_000  # the classifiers learn in memory


def study(store: yelpfe.Store, scheduler: str | None = None) -> None:
    view = store.select(category=sorted(KINDS))
    if len(view) > MOST_REVIEWS:
        view = view.select(sample=MOST_REVIEWS / len(view))
    places = view.businesses()
    kinds_of = dict(zip(places.business_id, map(KINDS.intersection, places.categories), strict=True))
    kind_of = {place: min(kinds) for place, kinds in kinds_of.items() if len(kinds) == 1}

    # Split by restaurant, or a model could score by learning the waiter's name. Word2vec sees no test review either.
    training, testing = (view.select(business=ids) for ids in train_test_split(list(kind_of), random_state=0))
    words = yelpfe.embed(training, review_vectors=False, epochs=5, name="kinds", scheduler=scheduler)
    train, test = (side.reviews()[["business_id", "text"]].compute() for side in (training, testing))
    y_train, y_test = train.business_id.map(kind_of), test.business_id.map(kind_of)

    rows = []
    for mean_of, food in (("all words", False), ("food words", True)):
        X_train, X_test = words.transform(train.text, food=food), words.transform(test.text, food=food)
        for penalty in ("l1", "l2"):
            logistic = SGDClassifier("log_loss", penalty=penalty, alpha=0.001, random_state=0)
            accuracy = make_pipeline(StandardScaler(), logistic).fit(X_train, y_train).score(X_test, y_test)
            rows.append((mean_of, penalty, accuracy, (logistic.coef_ == 0).mean()))
    show(
        f"{', '.join(sorted(KINDS))}: {len(train):,} reviews to train on, and {len(test):,} to test",
        pd.DataFrame(rows, columns=["mean_of", "penalty", "accuracy", "zero_weights"]),
        f"Always naming the commonest kind scores {(y_test == y_train.mode()[0]).mean():.3f}.",
    )


if __name__ == "__main__":
    launch(study)
