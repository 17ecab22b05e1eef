"""Your own estimator on a view: a linear SVM that tells praise from complaints in reviews of restaurants."""

from command_line import launch, show
from sklearn.metrics import classification_report
from sklearn.svm import LinearSVC

import yelpfe

MOST_REVIEWS = 200_000  # the estimator learns in memory; for more, give `view.batches()` to a `partial_fit`


def study(store: yelpfe.Store, scheduler: str | None = None) -> None:
    view = store.select(category="Restaurants")
    if len(view) > MOST_REVIEWS:
        view = view.select(sample=MOST_REVIEWS / len(view))

    # The columns and their IDF come from the training rows alone.
    data = view.train_test("polarity", split="user", weighting="sublinear", max_terms=50_000)
    svm = LinearSVC(random_state=0).fit(data.X_train, data.y_train)
    show("LinearSVC", classification_report(data.y_test, svm.predict(data.X_test), digits=3).rstrip())

    ranked = data.names[svm.coef_[0].argsort()]
    show("Praise", ", ".join(ranked[::-1][:10]))
    show("Complaints", ", ".join(ranked[:10]))

    # The same split gives the same test rows, so the scores compare.
    default = yelpfe.train(view, target="polarity", split="user", name="polarity", scheduler=scheduler)
    show("yelpfe's default, on the same rows", default)


if __name__ == "__main__":
    launch(study)
