"""The targets `category` and `business.COLUMN`."""

import random

import pytest

import yelpfe

KINDS = ["Italian", "Steakhouses, Bars", "Burgers", "Pizza", "Italian, Pizza", "Bars", None]


@pytest.fixture
def kinds(store_with_businesses):
    """Ten reviews for each of 70 businesses, and ten of an unknown one. Each text names its business's categories."""
    reviews = [{"business_id": f"b{n % 71}", "text": f"We like {KINDS[n % 71 % 7]}"} for n in range(710)]
    return store_with_businesses(reviews, [{"categories": KINDS[n % 7]} for n in range(70)])


@pytest.mark.parametrize(
    ("group", "against", "sizes"),
    [
        ("italian,Steakhouses", "Burgers,Pizza", {"Burgers or Pizza": 200, "italian or Steakhouses": 200}),
        (["Italian", "Pizza", "Bars"], None, {"Bars": 200, "Italian": 100, "Pizza": 100}),
        ("Pizza", None, {"Pizza": 200, "other": 400}),
    ],
)
def test_classes_of_categories(kinds, group, against, sizes):
    model = yelpfe.train(kinds, target="category", group=group, against=against, test_size=0)
    assert dict(zip(model.classes, model.class_sizes, strict=True)) == sizes
    assert yelpfe.load_model(kinds.location.url).target == model.target


def test_the_command_line_trains_and_scores_a_category(cli, kinds, write_reviews, tmp_path):
    path = kinds.location.url
    trained = cli("train", path, "--target", "category", "--group", "Italian", "--against", "Burgers", "--json").json()
    assert trained["accuracy"] == 1
    assert cli("predict", path, "--json").json()["test_rows"] == trained["test_rows"]
    file = write_reviews(tmp_path / "new.json", [{"business_id": f"b{n}", "text": "We like Burgers"} for n in range(3)])
    scores = yelpfe.predict(path, file).scores
    assert (scores.test_rows, scores.accuracy) == (2, 0.5)
    assert yelpfe.predict(f"{path}/models/default", file).scores.test_rows == 0


def test_the_business_split_gives_a_planted_leak_no_credit(store_with_businesses, sgd_path):
    labels = random.Random(0).choices([0, 1], k=300)
    reviews = [{"business_id": f"b{n % 300}", "text": f"Ask for waiter{n % 300}"} for n in range(3000)]
    store = store_with_businesses(reviews, [{"is_open": label} for label in labels])
    assert yelpfe.train(store, target="business.is_open", split="review").scores.accuracy > 0.95

    honest = yelpfe.train(store, target="business.is_open")
    assert honest.split.by == "business"
    assert honest.scores.balanced_accuracy == pytest.approx(0.5, abs=0.05)
    assert yelpfe.evaluate(store).businesses.also_in_training == 0


def test_train_test_splits_by_business(store_with_businesses):
    reviews = [{"business_id": f"b{n % 50}", "text": f"waiter{n % 50}"} for n in range(500)]
    store = store_with_businesses(reviews, [{"categories": KINDS[n % 4]} for n in range(50)])
    data = store.train_test("category", group="Italian", against="Pizza")
    assert set(data.y_train) == {"Italian", "Pizza"}
    assert data.X_test.nnz
    assert not set(data.X_train.indices) & set(data.X_test.indices)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("--target category", 2, "--group"),
        ("--target category --against Pizza", 2, "needs a --group"),
        ("--group Pizza", 2, "--target category"),
        ("--target category --group Piza", 1, "Did you mean 'Pizza'"),
        ("--target business.colour", 1, "is_open"),
        ("--target business.", 1, "business.COLUMN"),
        ("--target business.business_id", 1, "rather than a class"),
    ],
)
def test_wrong_targets(cli, kinds, arguments, status, message):
    finished = cli("train", kinds.location.url, *arguments.split())
    assert finished.status == status
    assert message in finished.stderr


def test_a_business_target_needs_businesses(store_of):
    with pytest.raises(yelpfe.YelpfeError, match="business file"):
        yelpfe.train(store_of(["Fine."] * 9), target="business.is_open")
